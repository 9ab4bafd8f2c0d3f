#pragma once

#include "measure/harness/device.hpp"
#include "measure/harness/exchange_choice.hpp"
#include "measure/harness/job_placement.hpp"
#include "workload/stragglers.hpp"
#include "workload/workload.hpp"

namespace gradex::measure {

/// The options that `step` and `train` share.
struct TrainingSetup : ExchangeChoice {
  workload::WorkloadRequest workload;
  std::optional<double> scale;
  ComputeKind compute_kind = ComputeKind::accelerator;
  workload::Stragglers stragglers;
  std::optional<FabricOptions> fabric;
};

struct StepOptions : TrainingSetup {
  std::vector<std::size_t> bucket_sizes;  ///< Empty for the model's default.
  BufferKind buffers = BufferKind::private_memory;
  std::optional<std::size_t> pool_bytes;
  std::optional<std::string> timeline_path;
  TimingOptions timing;
};

/// Collective. Times a step with each algorithm at each bucket size, and writes each size's rows as
/// soon as they are measured. Throws AgreedError after a wrong result.
void run_steps(Job& job, const StepOptions& options);

}  // namespace gradex::measure
