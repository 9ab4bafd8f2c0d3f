gradex_module(PUBLIC gradex_schedule)
