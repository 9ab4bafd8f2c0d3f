gradex_module(PUBLIC gradex_core)
