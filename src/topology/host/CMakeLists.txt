gradex_module(COLD PUBLIC gradex_core PRIVATE hwloc::hwloc)
