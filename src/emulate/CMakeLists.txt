gradex_module(emulate
  SOURCES capacity_trial.cpp emulation.cpp error_relay.cpp launch.cpp network.cpp sandbox.cpp
          system.cpp
  PUBLIC gradex_fabric gradex_machine gradex_results Threads::Threads)
set_source_files_properties(launch.cpp PROPERTIES
  COMPILE_DEFINITIONS GRADEX_MPIEXEC="${MPIEXEC_EXECUTABLE}")
