# gradex_module(NAME [COLD] SOURCES ... [PUBLIC ...] [PRIVATE ...]) makes the library gradex_NAME.
# A COLD module has no hot loop, and is optimised lightly to build sooner.
#
# Its headers are included as "NAME/file.hpp" through a link that only its dependents have on their
# include path, so a wrong dependency fails to compile.
function(gradex_module name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "COLD" "" "SOURCES;PUBLIC;PRIVATE")
  set(view ${PROJECT_BINARY_DIR}/modules/${name})
  file(MAKE_DIRECTORY ${view})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${view}/${name} SYMBOLIC)

  add_library(gradex_${name} STATIC ${arg_SOURCES})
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
