gradex_module(survey COLD
  SOURCES diagnosis.cpp rounds.cpp terrain.cpp
  PUBLIC gradex_fabric)
