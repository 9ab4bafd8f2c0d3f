#pragma once

#include "measure/step/steps.hpp"
#include "records/workload_labels.hpp"

namespace gradex::measure {

/// Collective. Returns the workload for `ranks`, scaled as requested. On emulated links, messages
/// are by default scaled down until a step is short, and compute is never scaled.
workload::Workload scaled_workload(const comm::World& world, const TrainingSetup& setup,
                                   const JobPlacement& placement, int ranks);

std::string workload_text(const workload::Workload& workload, const JobPlacement& placement);
/// Adds the labels for the kind of compute and the stragglers.
records::WorkloadLabels with_compute_labels(records::WorkloadLabels labels, const Device& device,
                                            const workload::Stragglers& stragglers);
std::string straggler_text(const workload::Stragglers& stragglers);

}  // namespace gradex::measure
