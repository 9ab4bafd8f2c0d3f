gradex_module(emulate COLD
  SOURCES capacity_trial.cpp emulation.cpp error_relay.cpp launch.cpp network.cpp sandbox.cpp
          system.cpp
  PUBLIC gradex_fabric gradex_machine gradex_results Threads::Threads)
target_compile_definitions(gradex_emulate PRIVATE GRADEX_MPIEXEC="${MPIEXEC_EXECUTABLE}")
