gradex_module(survey COLD
  SOURCES diagnosis.cpp rounds.cpp probe_topology.cpp
  PUBLIC gradex_fabric)
