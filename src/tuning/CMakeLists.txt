gradex_module(tuning COLD
  SOURCES choice.cpp evidence.cpp open_mpi_rules.cpp
  PUBLIC gradex_collectives gradex_results)
