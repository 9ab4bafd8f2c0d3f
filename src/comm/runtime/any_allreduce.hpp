#pragma once

#include <array>
#include <map>
#include <memory>

#include "comm/reduce/data_type.hpp"
#include "comm/runtime/node/task.hpp"
#include "comm/runtime/plan_exchange.hpp"
#include "comm/runtime/world.hpp"

namespace gradex::comm {

/// The cost of an allreduce in bytes, with its latency counted as 8 KiB.
constexpr std::size_t allreduce_cost(std::size_t bytes) { return bytes + 8 * KiB; }

/// Runs allreduces of sizes that are not known in advance, from a bounded cache of plans. Every
/// decision depends only on the earlier calls, so all ranks decide alike.
class AnyAllreduce {
 public:
  /// Collective. Across nodes, a size is planned once it has been used often enough to amortize the
  /// planning, or on first use if `eager`.
  AnyAllreduce(World& world, bool eager);

  /// Collective. `input` is null for an in-place call. Returns false to leave the call to MPI.
  bool run(const std::byte* input, std::byte* output, DataType type, std::size_t count);

 private:
  struct CachedPlan {
    PlannedExchange planned;  ///< Its exchange is null if planning failed.
    std::size_t scratch_bytes = 0;
    std::uint64_t last_call = 0;
  };

  Exchange* plan_for(DataType type, std::size_t count);
  bool worth_planning(DataType type, std::size_t count);
  bool make_room();

  World& world_;
  bool eager_;
  /// The single-node kernels for vectors that fit beside a flag, small vectors, and the rest.
  std::array<std::unique_ptr<NodeExchange>, 3> on_node_;
  std::unique_ptr<NodeExchange> relay_;
  std::size_t small_bytes_;
  std::map<std::pair<DataType, std::size_t>, CachedPlan> plans_;
  std::map<std::pair<DataType, std::size_t>, std::size_t> unplanned_work_;
  std::vector<std::byte> padded_;
  std::uint64_t calls_ = 0;
};

}  // namespace gradex::comm
