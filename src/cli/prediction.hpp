#pragma once

#include "cli/command.hpp"
#include "harness/sweep.hpp"
#include "model/machine.hpp"
#include "model/scenario.hpp"
#include "results/output.hpp"

namespace gradex {

/// What `predict` has been asked.
struct Prediction {
  const Arguments& arguments;
  const SweepOptions& sweep;
  const Scenario& scenario;
  const Machine& machine;
  bool by_simgrid;

  Costs costs() const { return machine.costs_on(scenario.fabric); }
};

struct Predicted {
  std::vector<Record> records;
  std::string text;
};

Predicted predict_sweep(const Prediction& asked);
Predicted predict_steps(const Prediction& asked);

}  // namespace gradex
