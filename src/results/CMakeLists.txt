file(GLOB sources CONFIGURE_DEPENDS *.cpp)
gradex_module(results COLD
  SOURCES ${sources}
  PUBLIC gradex_core gradex_workload nlohmann_json::nlohmann_json)
target_compile_definitions(gradex_results PRIVATE GRADEX_VERSION="${PROJECT_VERSION}")
