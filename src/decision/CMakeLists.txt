gradex_module(decision COLD
  SOURCES forecast_records.cpp from_results.cpp quotes.cpp search.cpp storage_limit.cpp verdict.cpp
  PUBLIC gradex_model gradex_results)
