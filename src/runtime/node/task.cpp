#include "runtime/node/task.hpp"

#include "core/units.hpp"
#include "reduce/data_type.hpp"

namespace gradex {

void NodeTask::count_traffic(std::span<double> bytes_to_rank) const {
  for (int position = 0; position < size(); ++position) {
    if (position == me()) continue;
    const std::size_t elements =
        (sums ? shares[position].count : 0) + (gathers ? shares[me()].count : 0);
    bytes_to_rank[rank_at(position)] += static_cast<double>(elements * size_of(type));
  }
}

std::unique_ptr<Exchange> plan_node(const World& world, const NodeTask& task) {
  // A rank reads this much in the time of a synchronisation, which is long when ranks take turns.
  const std::size_t most_read = world.oversubscribed() ? 128 * KiB : 8 * KiB;
  const std::size_t peers = std::max(1, task.groups.largest() - 1);
  if (task.count * size_of(task.type) * peers <= most_read) return plan_small(world, task);
  return plan_direct(world, task, plan_staged(world, task));
}

}  // namespace gradex
