#pragma once

#include <iosfwd>
#include <string>
#include <vector>

#include "predict/simulator/round_graph.hpp"

namespace gradex::predict {

/// The input that `gradex` passes to `gradex-simgrid`. Repeated rounds are not expanded.
struct SimGridInput {
  std::string fabric;
  double link_slowness;
  double bytes;
  int segments;
  int in_flight;
  std::vector<int> endpoints;
  std::vector<comm::Schedule> schedules;

  void write(std::ostream& out) const;
  static SimGridInput read(std::istream& in);
};

/// Runs gradex-simgrid on the input, and returns the simulated time in seconds.
double simgrid_time(const SimGridInput& input);
/// Finds gradex-simgrid beside this executable or on PATH. Throws if it is missing.
std::string simgrid_program();

}  // namespace gradex::predict
