gradex_module(placement
  SOURCES arrangement.cpp launcher_files.cpp locality.cpp plan.cpp
  PUBLIC gradex_fabric gradex_machine)
