gradex_module(COLD PUBLIC gradex_simulator PRIVATE gradex_simgrid)
