#pragma once

#include <optional>
#include <span>
#include <vector>

#include "predict/simulator/machine.hpp"
#include "predict/simulator/scenario.hpp"

namespace gradex::predict {

/// The measured time of a collective or, if `algorithm` is null, of one message from rank 0 to 1.
struct Observation {
  const comm::Algorithm* algorithm = nullptr;
  comm::Collective collective = comm::Collective::allreduce;
  int ranks = 2;
  int ranks_per_node = 1;
  std::size_t bytes = 0;
  std::size_t segments = 1;
  double seconds = 0;
};

struct Calibration {
  Machine machine;
  /// For each observation, the seconds predicted by a fit that left its size out.
  std::vector<double> left_out;
};

/// Fits the terms that some observation depends on. Link latency is not fitted, and stays the
/// fabric's. Without `routing`, the one that fits better is taken.
Calibration calibrate(std::span<const Observation> observations, const topology::Fabric& fabric,
                      topology::Mapping mapping, std::optional<topology::Routing> routing);

}  // namespace gradex::predict
