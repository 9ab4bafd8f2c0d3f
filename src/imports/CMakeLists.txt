file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
gradex_module(imports
  SOURCES ${sources}
  PUBLIC gradex_results)
