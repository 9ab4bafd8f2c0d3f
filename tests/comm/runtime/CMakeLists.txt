add_executable(mpi_test ../../support/mpi_main.cpp ${mpi_sources})
target_link_libraries(mpi_test PRIVATE test_support gradex gradex_dispatch gradex_train)
add_dependencies(mpi_test faults)

# gradex_mpi_test(NAME RANKS [FAULT]) runs the whole program once; see support/faults.cpp.
function(gradex_mpi_test name ranks)
  add_test(NAME mpi.${name}
           COMMAND ${PROJECT_SOURCE_DIR}/scripts/launch -n ${ranks}
                   env LD_PRELOAD=$<TARGET_FILE:faults> GRADEX_FAULT=${ARGV2}
                   $<TARGET_FILE:mpi_test> --gtest_brief=1)
  set_tests_properties(mpi.${name} PROPERTIES
    TIMEOUT 600 PROCESSORS ${ranks} ENVIRONMENT MPIEXEC=${MPIEXEC_EXECUTABLE})
endfunction()

foreach(ranks 1 2 3 4 5 6 7 8 16)
  gradex_mpi_test(Ranks${ranks} ${ranks} "")
endforeach()
gradex_mpi_test(SynchronousSends 6 synchronous)
gradex_mpi_test(UnequalNodes 8 "nodes 3")
