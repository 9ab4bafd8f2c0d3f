gradex_module(runtime
  SOURCES binding.cpp capacity.cpp point_to_point.cpp executors.cpp forced_algorithm.cpp
          any_allreduce.cpp library_exchange.cpp message_exchange.cpp
          plan_exchange.cpp private_memory.cpp
          unresponsive_ranks.cpp session.cpp shared_region.cpp request_pool.cpp waiter.cpp world.cpp
          node/direct.cpp node/relay.cpp node/small.cpp node/staged.cpp node/task.cpp
  PUBLIC gradex_collectives gradex_machine gradex_reduce
  PRIVATE MPI::MPI_CXX)

# The installed library: the public API, with everything behind it hidden.
add_library(gradex SHARED communicator.cpp context.cpp ../reduce/element.cpp)
add_library(gradex::gradex ALIAS gradex)
target_link_libraries(gradex PUBLIC MPI::MPI_CXX PRIVATE gradex_runtime)
target_compile_features(gradex PUBLIC cxx_std_20)
target_include_directories(gradex INTERFACE
  "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/collectives/include>"
  "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/src/core/include>"
  "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/src/reduce/include>"
  "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>")
set_target_properties(gradex PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)
