#pragma once

#include "measure/step/steps.hpp"
#include "records/workload_labels.hpp"

namespace gradex {

/// Collective. Returns the workload for `ranks`, scaled as requested. On emulated links, messages
/// are by default scaled down until a step is short, and compute is never scaled.
Workload scaled_workload(const World& world, const TrainingSetup& setup,
                         const JobPlacement& placement, int ranks);

std::string workload_text(const Workload& workload, const JobPlacement& placement);
/// Adds the labels for the kind of compute and the stragglers.
WorkloadLabels with_compute_labels(WorkloadLabels labels, const Device& device,
                                   const Stragglers& stragglers);
std::string straggler_text(const Stragglers& stragglers);

}  // namespace gradex
