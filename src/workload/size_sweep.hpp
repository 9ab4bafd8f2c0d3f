#pragma once

#include <vector>

#include "comm/schedule/problem.hpp"
#include "gradex/element.hpp"

namespace gradex::workload {

/// One collective at several sizes.
struct SizeSweep {
  comm::Collective collective = comm::Collective::allreduce;
  DataType type = DataType::f32;
  int root = 0;
  std::vector<std::size_t> sizes;  ///< Ascending bytes, as asked for.

  /// As in nccl-tests, sizes are rounded down to whole elements, and to a multiple of the rank
  /// count if each rank owns a block.
  std::vector<std::size_t> usable_sizes(int ranks) const;
};

}  // namespace gradex::workload
