file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/*.md ${PROJECT_SOURCE_DIR}/docs/*.md)
foreach(page ${pages})
  cmake_path(GET page STEM name)
  add_test(NAME docs.${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run-page ${PROJECT_BINARY_DIR} ${page})
  set_tests_properties(docs.${name} PROPERTIES TIMEOUT 600 SKIP_RETURN_CODE 77)
  # Ranks that spin need their CPUs to themselves. Other pages run beside other tests.
  file(STRINGS ${page} launches REGEX "^(mpirun|scripts/launch|gradex emulate)")
  if(launches)
    set_tests_properties(docs.${name} PROPERTIES RUN_SERIAL ON)
  endif()
endforeach()
# These launch ranks, but mostly wait.
set_tests_properties(docs.buying docs.cluster docs.dispatch docs.io PROPERTIES RUN_SERIAL OFF)
