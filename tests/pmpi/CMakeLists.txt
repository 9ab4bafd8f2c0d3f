# Plain MPI, so that the library gets in by LD_PRELOAD alone.
add_executable(pmpi_test pmpi_test.cpp)
target_link_libraries(pmpi_test PRIVATE GTest::gtest MPI::MPI_CXX Threads::Threads ${CMAKE_DL_LIBS})
# The test counts the calls that reach the MPI library by standing in for PMPI_Allreduce.
set_target_properties(pmpi_test PROPERTIES ENABLE_EXPORTS ON)
add_dependencies(pmpi_test gradex_pmpi faults)

function(gradex_pmpi_test name ranks fault suite eager)
  add_test(NAME pmpi.${name}
           COMMAND ${PROJECT_SOURCE_DIR}/scripts/launch -n ${ranks}
                   env LD_PRELOAD=$<TARGET_FILE:gradex_pmpi>:$<TARGET_FILE:faults> GRADEX_FAULT=${fault}
                   GRADEX_PMPI_EAGER=${eager} $<TARGET_FILE:pmpi_test> --gtest_brief=1 --gtest_filter=${suite}.*)
  # ASan holds freed memory back, which would look like growth.
  set_tests_properties(pmpi.${name} PROPERTIES
    TIMEOUT 600 PROCESSORS ${ranks} ENVIRONMENT MPIEXEC=${MPIEXEC_EXECUTABLE}
    ENVIRONMENT_MODIFICATION ASAN_OPTIONS=string_append::quarantine_size_mb=1)
endfunction()

gradex_pmpi_test(Ranks2 2 "" Preloaded 1)
gradex_pmpi_test(Ranks5 5 "" Preloaded 1)
gradex_pmpi_test(UnequalNodes 3 "nodes 2" Preloaded 1)
gradex_pmpi_test(WaitsUntilItPays 3 "nodes 2" Patient 0)

if(NOT GRADEX_SANITIZE)
  foreach(program mpi4py hpcc)
    add_test(NAME pmpi.SameAnswersFrom.${program}
             COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/compare ${program} $<TARGET_FILE:gradex_pmpi>
                     $<TARGET_FILE:gradex_program>)
    set_tests_properties(pmpi.SameAnswersFrom.${program} PROPERTIES
      TIMEOUT 300 SKIP_RETURN_CODE 77 ENVIRONMENT MPIEXEC=${MPIEXEC_EXECUTABLE})
  endforeach()
endif()
