gradex_module(COLD PUBLIC gradex_import PRIVATE gradex_collectives)
