gradex_module(COLD PUBLIC gradex_import gradex_simulator)
