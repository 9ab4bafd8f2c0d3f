gradex_module(model
  SOURCES calibration.cpp collective_simulator.cpp execution.cpp fair_flow.cpp schedule_simulator.cpp
          linear_system.cpp link_arithmetic.cpp machine.cpp
          routes.cpp scenario.cpp step_simulator.cpp round_graph.cpp step_timeline.cpp
  PUBLIC gradex_collectives gradex_fabric gradex_schedule gradex_workload
  PRIVATE Eigen3::Eigen gradex_placement)

# Eigen is slow to compile, so it stays out of the unity batches.
set_source_files_properties(linear_system.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
