gradex_module(machine COLD
  SOURCES affinity.cpp cpu_load.cpp described_topology.cpp host.cpp launcher.cpp memory.cpp
          seating.cpp topology.cpp
  PUBLIC gradex_core
  PRIVATE hwloc::hwloc)
