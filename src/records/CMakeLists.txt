gradex_module(PUBLIC gradex_workload nlohmann_json::nlohmann_json)
target_compile_definitions(gradex_records PRIVATE GRADEX_VERSION="${PROJECT_VERSION}")
