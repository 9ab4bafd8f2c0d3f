gradex_module(model
  SOURCES calibration.cpp execution.cpp fair_flow.cpp forecast.cpp link_arithmetic.cpp machine.cpp
          routes.cpp scenario.cpp step_forecast.cpp step_graph.cpp step_timeline.cpp
  PUBLIC gradex_collectives gradex_fabric gradex_schedule gradex_workload
  PRIVATE gradex_placement)
