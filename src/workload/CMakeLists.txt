file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
gradex_module(workload COLD
  SOURCES ${sources}
  PUBLIC gradex_reduce gradex_schedule
  PRIVATE nlohmann_json::nlohmann_json)
