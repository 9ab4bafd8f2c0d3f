# gradex_module([COLD] [EXCEPT REGEX] [PUBLIC ...] [PRIVATE ...]) makes the library gradex_FOLDER from
# the sources in the current folder, without those that match REGEX. A COLD module has no hot loop,
# and is optimised lightly to build sooner.
#
# Its headers are included by their path below src/, through a link that only its dependents have on
# their include path, so a wrong dependency fails to compile.
function(gradex_module)
  cmake_parse_arguments(PARSE_ARGV 0 arg "COLD" "EXCEPT" "PUBLIC;PRIVATE")
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME name)
  file(RELATIVE_PATH path ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
  string(REGEX REPLACE "^src/" "" path ${path})
  set(view ${PROJECT_BINARY_DIR}/modules/${name})
  cmake_path(GET path PARENT_PATH group)
  file(MAKE_DIRECTORY ${view}/${group})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${view}/${path} SYMBOLIC)

  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
  if(arg_EXCEPT)
    list(FILTER sources EXCLUDE REGEX ${arg_EXCEPT})
  endif()
  add_library(gradex_${name} STATIC ${sources})
  target_include_directories(gradex_${name} PUBLIC ${view})
  target_link_libraries(gradex_${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})

  if(arg_COLD)
    target_compile_options(gradex_${name} PRIVATE $<$<CONFIG:Release>:-O1> ${GRADEX_WITHOUT_POINTER_CHECKS})
  endif()

  # A module's include/ folder holds its share of the installed headers.
  if(IS_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/include)
    target_include_directories(gradex_${name} PUBLIC include)
    install(DIRECTORY include/ TYPE INCLUDE)
  endif()
endfunction()
