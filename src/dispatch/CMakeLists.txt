gradex_module(dispatch COLD
  SOURCES examples.cpp fixed_assignment.cpp graph.cpp graph_file.cpp scheduler.cpp values.cpp
  PUBLIC gradex_schedule)
