gradex_module(results
  SOURCES csv.cpp output.cpp output_file.cpp record.cpp result.cpp statistics.cpp
          sweep_table.cpp table.cpp traffic_table.cpp
  PUBLIC gradex_core gradex_schedule nlohmann_json::nlohmann_json)
set_source_files_properties(record.cpp PROPERTIES
  COMPILE_DEFINITIONS GRADEX_VERSION="${PROJECT_VERSION}")
