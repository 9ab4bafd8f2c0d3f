gradex_module(COLD PUBLIC gradex_fabric gradex_host)
