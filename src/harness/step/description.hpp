#pragma once

#include "harness/step/steps.hpp"
#include "results/workload_labels.hpp"

namespace gradex {

/// Collective. The workload on these ranks, scaled as asked. On emulated links, messages shrink
/// unasked until a step is short, and compute never does.
Workload scaled_workload(const World& world, const TrainingSetup& setup, const Placing& placing,
                         int ranks);

/// What was run, for people.
std::string workload_text(const Workload& workload, const Placing& placing);
/// Adds how compute is stood in for, and which workers are slow.
WorkloadLabels with_compute_labels(WorkloadLabels labels, const Device& device,
                                   const Stragglers& stragglers);
std::string straggler_text(const Stragglers& stragglers);

}  // namespace gradex
