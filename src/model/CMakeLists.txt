gradex_module(model
  SOURCES link_arithmetic.cpp
  PUBLIC gradex_fabric gradex_schedule)
