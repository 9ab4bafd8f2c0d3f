#pragma once

#include "measure/harness/exchange_choice.hpp"
#include "measure/harness/job_placement.hpp"
#include "measure/harness/timing.hpp"
#include "workload/size_sweep.hpp"

namespace gradex::measure {

struct SweepOptions : ExchangeChoice, workload::SizeSweep {
  BufferKind buffers = BufferKind::private_memory;
  TimingOptions timing;
  std::optional<FabricOptions> fabric;
};

/// Collective. Times each algorithm at each size, and writes the rows size by size.
/// Throws AgreedError after a wrong result.
void run_sweep(Job& job, const SweepOptions& options);

}  // namespace gradex::measure
