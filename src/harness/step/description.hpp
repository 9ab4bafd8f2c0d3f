#pragma once

#include "decision/forecast_records.hpp"
#include "harness/step/steps.hpp"

namespace gradex {

/// Collective. The workload on these ranks, scaled as asked. On emulated links, messages shrink
/// unasked until a step is short, and compute never does.
Workload scaled_workload(const World& world, const TrainingSetup& setup, const Placing& placing,
                         int ranks);

/// What was run, as keys of each record and for people.
std::string workload_text(const Workload& workload, const Placing& placing);
Record straggler_labels(const Stragglers& stragglers);
std::string straggler_text(const Stragglers& stragglers);

}  // namespace gradex
