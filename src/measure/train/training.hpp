#pragma once

#include "measure/step/steps.hpp"
#include "records/training_result.hpp"

namespace gradex::measure {

/// With no model in the workload, logistic regression is trained.
struct TrainingOptions : TrainingSetup {
  std::vector<records::TrainingMode> modes;
  int staleness_bound = 0;
  std::optional<int> steps;
  double rate = 0;
  int features = 0;
  std::uint64_t seed = 1;
};

/// Collective. Trains with each algorithm in each mode that it supports, and writes each row.
/// Throws AgreedError after a wrong result.
void run_training(Job& job, const TrainingOptions& options);

}  // namespace gradex::measure
