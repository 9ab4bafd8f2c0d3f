gradex_module(imports COLD
  SOURCES import.cpp imb.cpp log_lines.cpp nccl.cpp osu.cpp rows.cpp table.cpp
  PUBLIC gradex_results)
