gradex_module(imports
  SOURCES csv.cpp imb.cpp import.cpp launcher.cpp log_builder.cpp log_lines.cpp nccl_json.cpp nccl_log.cpp nccl_run.cpp
          osu.cpp perftest.cpp records.cpp summary.cpp test_names.cpp
  PUBLIC gradex_results)
