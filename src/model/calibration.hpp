#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "model/machine.hpp"
#include "model/scenario.hpp"

namespace gradex {

/// A timed collective; or, without an algorithm, one message between ranks 0 and 1.
struct Observation {
  const Algorithm* algorithm = nullptr;
  Collective collective = Collective::allreduce;
  int ranks = 2;
  int ranks_per_node = 1;
  std::size_t bytes = 0;
  std::size_t segments = 1;
  double seconds = 0;
};

struct Calibration {
  Machine machine;
  /// For each observation, the seconds that a fit without its size gives.
  std::vector<double> left_out;
};

/// Least squares of the times' logarithms. Only terms that some observation depends on are fitted,
/// and a hop's latency stays the fabric's. Without `routing`, the one that fits better is taken.
Calibration calibrate(std::span<const Observation> observations, const Fabric& fabric,
                      Mapping mapping, std::optional<Routing> routing);

}  // namespace gradex
