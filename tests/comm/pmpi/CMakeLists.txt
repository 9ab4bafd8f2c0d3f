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

foreach(program cases random_program)
  add_executable(pmpi_${program} ${program}.cpp)
  target_link_libraries(pmpi_${program} PRIVATE MPI::MPI_CXX Threads::Threads)
endforeach()
add_library(pmpi_profiler MODULE profiler.cpp)
target_link_libraries(pmpi_profiler PRIVATE MPI::MPI_CXX)
set_target_properties(pmpi_profiler PROPERTIES CXX_VISIBILITY_PRESET default)
add_dependencies(pmpi_test pmpi_cases pmpi_random_program pmpi_profiler)

# gradex_invisible_test(NAME ARGUMENT...) runs one function of the script 'invisible'.
function(gradex_invisible_test name)
  add_test(NAME pmpi.Invisible.${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/invisible ${ARGN})
  set(environment
      MPIEXEC=${MPIEXEC_EXECUTABLE} MPICXX=${MPI_CXX_COMPILER} PRELOAD=$<TARGET_FILE:gradex_pmpi>
      FAULTS=$<TARGET_FILE:faults> PROFILER=$<TARGET_FILE:pmpi_profiler>
      CASES=$<TARGET_FILE:pmpi_cases> RANDOM_PROGRAM=$<TARGET_FILE:pmpi_random_program>)
  set_tests_properties(pmpi.Invisible.${name} PROPERTIES
    TIMEOUT 300 PROCESSORS 2 SKIP_RETURN_CODE 77 ENVIRONMENT "${environment}")
endfunction()

if(NOT GRADEX_SANITIZE)
  gradex_invisible_test(RandomProgramsOnOneNode random_programs 2 2 1 8)
  gradex_invisible_test(RandomProgramsAcrossNodes random_programs 3 2 101 4)
  gradex_invisible_test(PendingCommunicators pending_communicators)
  gradex_invisible_test(SpawnedJob spawned_job)
  gradex_invisible_test(PartlyPreloadedWorld partly_preloaded_world)
  gradex_invisible_test(Profilers profilers)
  gradex_invisible_test(Sessions sessions)
  gradex_invisible_test(LargeCounts large_counts)
  gradex_invisible_test(SumInFinalize sum_in_finalize)
  gradex_invisible_test(Fortran.MpifH fortran MPIF_H)
  gradex_invisible_test(Fortran.UseMpi fortran USE_MPI)
  gradex_invisible_test(Fortran.UseMpiF08 fortran USE_MPI_F08)

  foreach(program mpi4py hpcc)
    add_test(NAME pmpi.SameAnswersFrom.${program}
             COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/compare ${program} $<TARGET_FILE:gradex_pmpi>
                     $<TARGET_FILE:gradex_program>)
    set_tests_properties(pmpi.SameAnswersFrom.${program} PROPERTIES
      TIMEOUT 300 SKIP_RETURN_CODE 77 ENVIRONMENT MPIEXEC=${MPIEXEC_EXECUTABLE})
  endforeach()
endif()
