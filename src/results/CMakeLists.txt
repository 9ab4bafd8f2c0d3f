gradex_module(results COLD
  SOURCES cells.cpp csv.cpp decision_text.cpp dispatch_text.cpp io_text.cpp
          prediction_text.cpp output.cpp output_file.cpp record.cpp result.cpp result_file.cpp
          resumption.cpp statistics.cpp probe_result.cpp probe_table.cpp
          step_result.cpp step_table.cpp sweep_table.cpp table.cpp timeline.cpp traffic_table.cpp
          training_result.cpp
  PUBLIC gradex_core gradex_schedule nlohmann_json::nlohmann_json)
target_compile_definitions(gradex_results PRIVATE GRADEX_VERSION="${PROJECT_VERSION}")
