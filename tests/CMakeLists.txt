find_package(GTest REQUIRED CONFIG)
find_package(rapidcheck REQUIRED CONFIG)
include(GoogleTest)

# Tests are slow to optimise and gain nothing from it.
add_compile_options(-O0 ${GRADEX_WITHOUT_POINTER_CHECKS})

add_library(test_support STATIC support/process.cpp support/program.cpp support/scratch_dir.cpp)
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC gradex_results GTest::gmock rapidcheck)
target_compile_definitions(test_support PUBLIC
  GRADEX_PROGRAM="$<TARGET_FILE:gradex_program>"
  GRADEX_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
  GRADEX_MPIEXEC="${MPIEXEC_EXECUTABLE}"
  GRADEX_FAULTS="$<TARGET_FILE:faults>")
add_dependencies(test_support gradex_program faults)

add_library(faults MODULE support/faults.cpp)
target_link_libraries(faults PRIVATE MPI::MPI_CXX ${CMAKE_DL_LIBS})
set_target_properties(faults PROPERTIES CXX_VISIBILITY_PRESET default)

# gradex_test(NAME SOURCES ... LINK ...) makes NAME_test, with a CTest entry for each case.
# Emulated links need the CPUs to themselves.
function(gradex_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LINK")
  file(GLOB sources CONFIGURE_DEPENDS ${arg_SOURCES})
  add_executable(${name}_test ${sources})
  target_link_libraries(${name}_test PRIVATE test_support GTest::gtest_main ${arg_LINK})
  set(discovery ${name}_test TEST_PREFIX ${name}. DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES DISCOVERY_TIMEOUT 60)
  gtest_discover_tests(${discovery} TEST_FILTER -Emulate.* PROPERTIES TIMEOUT 300)
  gtest_discover_tests(${discovery} TEST_FILTER Emulate.* PROPERTIES TIMEOUT 300 RUN_SERIAL ON)
endfunction()

set(modules acceptance collectives compat core decision dispatch fabric harness imports machine model placement
            reduce results schedule storage survey tuning verify workload)
list(TRANSFORM modules APPEND /*_test.cpp)
gradex_test(unit SOURCES ${modules} LINK gradex_harness gradex_imports gradex_tuning gradex_verify)
gradex_test(cli SOURCES cli/*_test.cpp)

add_subdirectory(mpi)
add_subdirectory(pmpi)
add_subdirectory(object_store)

# Built here too, so that it is linted and held to the warnings.
add_executable(consumer package/consumer/main.cpp)
target_link_libraries(consumer PRIVATE gradex::gradex)

add_library(keep_plugins OBJECT support/keep_plugins.cpp)
if(GRADEX_SANITIZE)
  target_link_libraries(gradex_program PRIVATE keep_plugins)
  target_link_libraries(mpi_test PRIVATE keep_plugins)
  target_link_libraries(pmpi_test PRIVATE keep_plugins)
else()
  add_subdirectory(cluster)
  add_subdirectory(compat)
  add_subdirectory(docs)
  add_subdirectory(imports)
  add_test(NAME package.InstalledCopyRuns
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package/check ${PROJECT_BINARY_DIR}
                   -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER} -DMPI_CXX_COMPILER=${MPI_CXX_COMPILER})
  set_tests_properties(package.InstalledCopyRuns PROPERTIES ENVIRONMENT MPIEXEC=${MPIEXEC_EXECUTABLE})
endif()
