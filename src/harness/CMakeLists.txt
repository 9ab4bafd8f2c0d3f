gradex_module(harness
  SOURCES check_values.cpp job.cpp placing.cpp progress.cpp setting.cpp sweep.cpp sweep_heading.cpp
          timing.cpp traffic.cpp watchdog.cpp
  PUBLIC gradex_emulate gradex_model gradex_placement gradex_results gradex_runtime
         Threads::Threads)
