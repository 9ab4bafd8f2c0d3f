file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
gradex_module(report COLD
  SOURCES ${sources}
  PUBLIC gradex_results
  PRIVATE gradex_collectives gradex_fabric)
