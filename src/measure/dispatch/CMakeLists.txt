gradex_module(COLD PUBLIC gradex_harness)
