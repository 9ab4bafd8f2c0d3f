#pragma once

#include <string>
#include <vector>

#include "harness/exchange_choice.hpp"
#include "harness/placing.hpp"
#include "harness/timing.hpp"

namespace gradex {

struct SweepOptions : ExchangeChoice {
  Collective collective = Collective::allreduce;
  DataType type = DataType::f32;
  int root = 0;
  std::vector<std::size_t> sizes;  ///< Ascending bytes, as asked for.
  BufferKind buffers = BufferKind::private_memory;
  TimingOptions timing;
  std::optional<FabricOptions> fabric;
};

/// As in nccl-tests, sizes round down to whole elements, and to equal shares where ranks have them.
std::vector<std::size_t> usable_sizes(const SweepOptions& options, int ranks);

/// Collective. Times each algorithm at each size, publishing a size as soon as it is done.
/// Throws AgreedError after a wrong result.
void run_sweep(Job& job, const SweepOptions& options);

}  // namespace gradex
