gradex_module(cli
  SOURCES command.cpp commands.cpp fabric_flags.cpp log.cpp output_flags.cpp parallel.cpp parser.cpp
          sweep_flags.cpp algorithms_command.cpp emulate_command.cpp fabric_command.cpp
          fabric_jobs.cpp place_command.cpp run_command.cpp
  PUBLIC gradex_fabric gradex_harness gradex_results gradex_verify
  PRIVATE CLI11::CLI11 spdlog::spdlog)
set_source_files_properties(parser.cpp PROPERTIES
  COMPILE_DEFINITIONS GRADEX_VERSION="${PROJECT_VERSION}")

add_executable(gradex_program main.cpp)
target_link_libraries(gradex_program PRIVATE gradex_cli)
set_target_properties(gradex_program PROPERTIES OUTPUT_NAME gradex)
target_sources(gradex_cli PRIVATE fabric_command.cpp fabric_jobs.cpp)
target_link_libraries(gradex_cli PUBLIC gradex_fabric)
