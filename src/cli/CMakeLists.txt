gradex_module(cli COLD
  SOURCES command.cpp commands.cpp log.cpp parallel.cpp parser.cpp
          exchange_flags.cpp fabric_flags.cpp output_flags.cpp sweep_flags.cpp workload_flags.cpp
          algorithms_command.cpp emulate_command.cpp fabric_command.cpp fabric_jobs.cpp
          model_command.cpp place_command.cpp run_command.cpp step_command.cpp train_command.cpp
          accept_command.cpp criteria_flags.cpp probe_command.cpp tune_command.cpp
          calibrate_command.cpp compare_command.cpp forecast_flags.cpp import_command.cpp
          predict_command.cpp prediction.cpp report_command.cpp io_command.cpp dispatch_command.cpp assessor.cpp
          completion.cpp fabric_description.cpp man_page.cpp shell_commands.cpp
  PUBLIC gradex_imports gradex_referee gradex_report gradex_fabric gradex_harness gradex_results gradex_tuning gradex_verify
  PRIVATE CLI11::CLI11 spdlog::spdlog)
target_compile_definitions(gradex_cli PRIVATE GRADEX_VERSION="${PROJECT_VERSION}")

add_executable(gradex_program main.cpp)
target_link_libraries(gradex_program PRIVATE gradex_cli)
set_target_properties(gradex_program PROPERTIES OUTPUT_NAME gradex)
