gradex_module(schedule
  SOURCES binding.cpp dump.cpp schedule.cpp
  PUBLIC gradex_core)
