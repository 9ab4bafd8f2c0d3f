gradex_module(placement COLD
  SOURCES arrangement.cpp launcher_files.cpp locality.cpp plan.cpp
  PUBLIC gradex_fabric gradex_machine)
