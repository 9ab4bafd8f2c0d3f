# Each folder here holds what one release wrote and promised. Its files never change.
file(GLOB releases CONFIGURE_DEPENDS */commands)
foreach(commands ${releases})
  cmake_path(GET commands PARENT_PATH folder)
  cmake_path(GET folder FILENAME release)
  foreach(part Flags RecordKeys Files)
    add_test(NAME compat.${release}.${part}
             COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check ${PROJECT_BINARY_DIR} ${folder} ${part})
  endforeach()

  # With the release's own headers, the client stands for a binary that was built then.
  foreach(headers Released Current)
    set(client client_${release}_${headers})
    add_executable(${client} ${folder}/client.cpp)
    target_link_libraries(${client} PRIVATE gradex::gradex)
    add_test(NAME compat.${release}.${headers}Headers
             COMMAND ${PROJECT_SOURCE_DIR}/scripts/launch -n 2 $<TARGET_FILE:${client}>)
  endforeach()
  target_include_directories(client_${release}_Released BEFORE PRIVATE ${folder}/include)
endforeach()

get_directory_property(tests TESTS)
set_tests_properties(${tests} PROPERTIES TIMEOUT 600 ENVIRONMENT MPIEXEC=${MPIEXEC_EXECUTABLE})
