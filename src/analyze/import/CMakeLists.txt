gradex_module(PUBLIC gradex_records)
