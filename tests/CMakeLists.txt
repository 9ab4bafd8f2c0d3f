find_package(GTest REQUIRED CONFIG)
find_package(rapidcheck REQUIRED CONFIG)
include(GoogleTest)

# Tests are slow to optimise and gain nothing from it.
add_compile_options(-O0)

add_library(test_support STATIC support/process.cpp support/program.cpp support/scratch_dir.cpp)
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC gradex_results GTest::gmock rapidcheck)
target_compile_definitions(test_support PUBLIC
  GRADEX_PROGRAM="$<TARGET_FILE:gradex_program>"
  GRADEX_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
  GRADEX_MPIEXEC="${MPIEXEC_EXECUTABLE}")
add_dependencies(test_support gradex_program)

# gradex_test(NAME SOURCES ... LINK ...) makes NAME_test, with a CTest entry for each case.
function(gradex_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LINK")
  list(TRANSFORM arg_SOURCES PREPEND ${name}/)
  add_executable(${name}_test ${arg_SOURCES})
  target_link_libraries(${name}_test PRIVATE test_support GTest::gtest_main ${arg_LINK})
  gtest_discover_tests(${name}_test TEST_PREFIX ${name}. DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES
                       DISCOVERY_TIMEOUT 60 PROPERTIES TIMEOUT 300)
endfunction()

gradex_test(core SOURCES core_test.cpp)
gradex_test(fabric SOURCES command_test.cpp files_test.cpp routing_test.cpp structure_test.cpp LINK gradex_fabric)
