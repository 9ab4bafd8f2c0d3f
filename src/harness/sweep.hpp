#pragma once

#include <string>
#include <vector>

#include "harness/placing.hpp"
#include "harness/timing.hpp"

namespace gradex {

enum class BufferKind { private_memory, node_shared };
inline constexpr EnumNames<BufferKind, 2> buffer_names{"kind of buffer", {"private", "shared"}};

struct SweepOptions {
  Collective collective = Collective::allreduce;
  DataType type = DataType::f32;
  int root = 0;
  std::vector<std::size_t> sizes;  ///< Ascending bytes, as asked for.
  std::vector<std::string> algorithms;
  bool skip_unsupported = false;  ///< Under `all`; a named algorithm that cannot apply is an error.
  PlanOptions plan;
  BufferKind buffers = BufferKind::private_memory;
  TimingOptions timing;
  std::optional<FabricOptions> fabric;
};

/// Collective. Times each algorithm at each size, publishing a size as soon as it is done.
/// Throws AgreedError after a wrong result.
void run_sweep(Job& job, const SweepOptions& options);

}  // namespace gradex
