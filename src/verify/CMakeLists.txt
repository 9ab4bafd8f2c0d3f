gradex_module(verify
  SOURCES checker.cpp form.cpp outcome.cpp simulation.cpp terms.cpp
  PUBLIC gradex_schedule)
