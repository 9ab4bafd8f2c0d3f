file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
gradex_module(acceptance COLD
  SOURCES ${sources}
  PUBLIC gradex_imports gradex_results
  PRIVATE gradex_collectives gradex_reduce)
