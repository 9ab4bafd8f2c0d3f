gradex_module(results
  SOURCES csv.cpp output.cpp output_file.cpp record.cpp table.cpp
  PUBLIC gradex_core nlohmann_json::nlohmann_json)
set_source_files_properties(record.cpp PROPERTIES
  COMPILE_DEFINITIONS GRADEX_VERSION="${PROJECT_VERSION}")
