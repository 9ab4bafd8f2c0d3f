gradex_module(schedule
  SOURCES block_map.cpp dump.cpp schedule.cpp
  PUBLIC gradex_core)
