gradex_module(machine COLD
  SOURCES affinity.cpp cpu_load.cpp topology_description.cpp host.cpp launcher.cpp memory.cpp
          cpu_assignment.cpp topology.cpp
  PUBLIC gradex_core
  PRIVATE hwloc::hwloc)
