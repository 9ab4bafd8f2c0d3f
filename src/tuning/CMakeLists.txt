gradex_module(tuning COLD
  SOURCES choice.cpp tuning_data.cpp open_mpi_rules.cpp
  PUBLIC gradex_collectives gradex_results)
