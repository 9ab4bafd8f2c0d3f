gradex_module(verify
  SOURCES checker.cpp well_formed.cpp postcondition.cpp symbolic_execution.cpp terms.cpp
  PUBLIC gradex_schedule)
