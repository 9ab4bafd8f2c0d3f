gradex_module(machine
  SOURCES affinity.cpp host.cpp launcher.cpp memory.cpp topology.cpp
  PUBLIC gradex_core
  PRIVATE hwloc::hwloc)
