gradex_module(acceptance COLD
  SOURCES baseline.cpp criteria.cpp figures.cpp thresholds.cpp
  PUBLIC gradex_imports gradex_results
  PRIVATE gradex_collectives gradex_reduce)
