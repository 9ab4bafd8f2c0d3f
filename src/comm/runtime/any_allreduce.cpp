#include "comm/runtime/any_allreduce.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

namespace gradex::comm {
namespace {

constexpr std::size_t max_cached_plans = 96;
constexpr std::size_t max_tracked_sizes = 4096;
/// Planning takes about as long as an allreduce of this many bytes.
constexpr std::size_t work_of_a_plan = 512 * KiB;
constexpr std::size_t max_cached_scratch = 128 * MiB;
/// Plans are evicted late, since a cycle of many sizes would otherwise be replanned repeatedly.
constexpr std::uint64_t calls_until_stale = 1 << 16;
/// Vectors up to this size are padded to a power of two, so that sizes share plans.
constexpr std::size_t max_padded_bytes = 2 * KiB;

}  // namespace

AnyAllreduce::AnyAllreduce(World& world, bool eager)
    : world_{world},
      eager_{eager},
      small_bytes_{std::max(small_limit_bytes(world, world.nodes()), bytes_beside_flag)} {
  if (world.nodes().count() > 1) return;
  const auto task_of = [&](std::size_t bytes) {
    NodeTask task{.groups = world.nodes(),
                  .rank = world.rank(),
                  .shares = std::vector<ElementRange>(world.size()),
                  .sums = true,
                  .gathers = true};
    task.cut_for_allreduce(DataType::f32, ceil_div(bytes, sizeof(float)));
    return task;
  };
  const NodeTask longest = task_of(GiB * KiB);
  try {
    on_node_ = {plan_small(world, task_of(bytes_beside_flag)),
                plan_small(world, task_of(small_bytes_)), plan_staged(world, longest)};
    if (relay_is_faster(world, longest.groups, longest.type, longest.count))
      relay_ = plan_relay(world, longest);
  } catch (const Unsupported&) {
    // Without the relay, the staged kernel is used. Without /dev/shm, messages are used.
  }
}

bool AnyAllreduce::run(const std::byte* input, std::byte* output, DataType type,
                       std::size_t count) {
  const std::size_t bytes = count * size_of(type);
  const int nodes = world_.nodes().count();
  const JobShape shape{Collective::allreduce, world_.size(), nodes, nodes};
  const Algorithm* tuned = world_.tuning() ? world_.tuning()->find(shape, bytes) : nullptr;
  if (tuned && tuned->is_library()) return false;
  if (on_node_.front() && (!tuned || tuned->backend != Backend::messages)) {
    NodeExchange& exchange =
        relay_ && relay_is_faster(world_, world_.nodes(), type, count)
            ? *relay_
            : *on_node_[(bytes > bytes_beside_flag ? 1 : 0) + (bytes > small_bytes_ ? 1 : 0)];
    exchange.refit(type, count);
    exchange.run({output, input}, world_.waiter());
    return true;
  }
  const std::size_t planned_count = bytes <= max_padded_bytes ? std::bit_ceil(count) : count;
  Exchange* const exchange = plan_for(type, planned_count);
  if (!exchange) return false;
  if (planned_count == count) {
    if (input) std::memcpy(output, input, bytes);
    exchange->run({output}, world_.waiter());
    return true;
  }
  padded_.assign(planned_count * size_of(type), std::byte{});
  std::memcpy(padded_.data(), input ? input : output, bytes);
  exchange->run({padded_.data()}, world_.waiter());
  std::memcpy(output, padded_.data(), bytes);
  return true;
}

Exchange* AnyAllreduce::plan_for(DataType type, std::size_t count) {
  ++calls_;
  auto kept = plans_.find({type, count});
  if (kept == plans_.end()) {
    if (!worth_planning(type, count) || !make_room()) return nullptr;
    kept = plans_.try_emplace({type, count}).first;
    try {
      PlannedExchange planned = plan_exchange(world_, {Collective::allreduce, type, count});
      kept->second.scratch_bytes = static_cast<std::size_t>(
          world_.max_over_ranks(static_cast<double>(planned.info.scratch_bytes)));
      // Calling the library's allreduce from here would re-enter the interposer.
      if (!planned.algorithm->is_library()) kept->second.planned = std::move(planned);
    } catch (const Unsupported&) {
      kept->second.planned = {};
    }
  }
  kept->second.last_call = calls_;
  return kept->second.planned.exchange.get();
}

bool AnyAllreduce::worth_planning(DataType type, std::size_t count) {
  if (unplanned_work_.size() == max_tracked_sizes) unplanned_work_.clear();
  std::size_t& work = unplanned_work_[{type, count}];
  return std::exchange(work, work + allreduce_cost(count * size_of(type))) >= work_of_a_plan ||
         eager_;
}

bool AnyAllreduce::make_room() {
  std::erase_if(plans_, [&](const auto& entry) {
    return entry.second.last_call + calls_until_stale < calls_;
  });
  std::size_t scratch = 0;
  for (const auto& entry : plans_) scratch += entry.second.scratch_bytes;
  return plans_.size() < max_cached_plans && scratch < max_cached_scratch;
}

}  // namespace gradex::comm
