#pragma once

#include <optional>
#include <string>
#include <vector>

#include "results/record.hpp"

namespace gradex {

/// Seconds of a step, from the least to the most that it may be.
struct StepRange {
  double low = 0;
  double high = 0;
};

/// One way to run the workload, at its best.
struct Candidate {
  std::string name;
  std::string kind;
  std::string algorithm;
  int ranks = 0;
  double step = 0;
  double compute = 0;
  double exchange = 0;
  double samples = 0;  ///< In a step.
  StepRange noise;     ///< What the measurement or the engine cannot resolve.

  std::optional<StepRange> under_error;
  std::optional<double> other_routing;
  std::optional<double> with_failures;  ///< Infinite if they cut it apart.
  std::vector<std::string> cautions;

  std::optional<double> cost;  ///< Of the network.
  std::optional<double> watts;
  std::optional<double> injection;  ///< Bytes a second into an endpoint.

  Record workload = Record::object();  ///< What must be the same for all candidates.
  Record details = Record::object();
  std::optional<Record> loads;
};

}  // namespace gradex
