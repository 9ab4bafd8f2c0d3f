file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
gradex_module(decision COLD
  SOURCES ${sources}
  PUBLIC gradex_imports gradex_model gradex_referee gradex_results)
