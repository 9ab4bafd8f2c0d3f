#pragma once

#include <optional>
#include <string>
#include <vector>

#include "decision/candidate.hpp"
#include "model/machine.hpp"
#include "model/step_forecast.hpp"

namespace gradex {

struct SearchOptions {
  ScenarioOptions scenario;
  std::vector<std::string> algorithms;  ///< Empty for all that suit the fabric.
  std::vector<Mapping> mappings;
  double error = 0;  ///< Of every message's time, as a share.
  int failed_links = 0;
};

/// The best algorithm and mapping for a step on this fabric, and what the other routing, the error
/// and failed links make of it.
Assessment best_on_fabric(const Fabric& fabric, const Machine& machine, const Workload& workload,
                          const std::vector<Program>& stages, const SearchOptions& options);

}  // namespace gradex
