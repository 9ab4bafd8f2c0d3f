cmake_minimum_required(VERSION 3.25)
project(gradex VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Benchmarks for the gradient exchange of distributed training")

option(GRADEX_TESTS "Build the tests" ON)
option(GRADEX_BENCH "Build the Google Benchmark programs" ON)
option(GRADEX_WERROR "Treat warnings as errors" OFF)
option(GRADEX_SANITIZE "Build with ASan and UBSan" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(GNUInstallDirs)
include(scripts/cmake/Compiler.cmake)
include(scripts/cmake/Dependencies.cmake)
include(scripts/cmake/Module.cmake)

# A module uses only those above it.
add_subdirectory(src/core)
add_subdirectory(src/schedule)
add_subdirectory(collectives)
add_subdirectory(src/verify)
add_subdirectory(src/reduce)
add_subdirectory(src/fabric)
add_subdirectory(src/workload)
add_subdirectory(src/model)
add_subdirectory(src/machine)
add_subdirectory(src/placement)
add_subdirectory(src/runtime)
add_subdirectory(src/results)
add_subdirectory(src/emulate)
add_subdirectory(src/harness)
add_subdirectory(src/cli)

include(scripts/cmake/Install.cmake)

if(GRADEX_BENCH)
  add_subdirectory(bench)
endif()
if(GRADEX_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
