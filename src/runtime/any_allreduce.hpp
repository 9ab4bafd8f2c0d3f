#pragma once

#include <array>
#include <map>
#include <memory>

#include "reduce/data_type.hpp"
#include "runtime/node/task.hpp"
#include "runtime/planner.hpp"
#include "runtime/world.hpp"

namespace gradex {

/// In bytes, with a sum's start counted as some.
constexpr std::size_t work_of_a_sum(std::size_t bytes) { return bytes + 8 * KiB; }

/// Allreduces whose sizes are known only as they come, in bounded memory. Every decision follows
/// from the calls so far, so all ranks take the same.
class AnyAllreduce {
 public:
  /// Collective. Across nodes a size is planned once it has come often enough to pay for that, or
  /// at once if `eager`.
  AnyAllreduce(World& world, bool eager);

  /// Collective. `input` is null in place. False where the MPI library should do this one.
  bool run(const std::byte* input, std::byte* output, DataType type, std::size_t count);

 private:
  struct Kept {
    PlannedExchange planned;  ///< Without an exchange if none could be made.
    std::size_t scratch_bytes = 0;
    std::uint64_t last_call = 0;
  };

  Exchange* plan_for(DataType type, std::size_t count);
  bool pays_to_plan(DataType type, std::size_t count);
  bool make_room();

  World& world_;
  bool eager_;
  /// On one node: for vectors beside a flag, short ones, and all others.
  std::array<std::unique_ptr<NodeExchange>, 3> on_node_;
  std::unique_ptr<NodeExchange> relay_;
  std::size_t small_bytes_;
  std::map<std::pair<DataType, std::size_t>, Kept> plans_;
  std::map<std::pair<DataType, std::size_t>, std::size_t> unplanned_work_;
  std::vector<std::byte> padded_;
  std::uint64_t calls_ = 0;
};

}  // namespace gradex
