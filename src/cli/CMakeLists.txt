gradex_module(cli
  SOURCES command.cpp log.cpp output_flags.cpp parser.cpp
  PUBLIC gradex_results
  PRIVATE CLI11::CLI11 spdlog::spdlog)
set_source_files_properties(parser.cpp PROPERTIES
  COMPILE_DEFINITIONS GRADEX_VERSION="${PROJECT_VERSION}")

add_executable(gradex_program main.cpp)
target_link_libraries(gradex_program PRIVATE gradex_cli)
set_target_properties(gradex_program PROPERTIES OUTPUT_NAME gradex)
target_sources(gradex_cli PRIVATE fabric_command.cpp fabric_jobs.cpp)
target_link_libraries(gradex_cli PUBLIC gradex_fabric)
