#include "runtime/planner.hpp"

#include <fmt/ranges.h>

#include "collectives/catalogue.hpp"
#include "core/errors.hpp"
#include "core/text.hpp"
#include "core/units.hpp"
#include "reduce/data_type.hpp"
#include "runtime/library_exchange.hpp"
#include "runtime/message_exchange.hpp"
#include "runtime/node/task.hpp"
#include "runtime/sequence_exchange.hpp"

namespace gradex {
namespace {

constexpr std::size_t slow_link_segment_bytes = 32 * KiB;

std::string describe(const CollectiveArgs& order) {
  const PlanOptions& options = order.options;
  const auto shown = [](const auto& value) { return value ? std::to_string(*value) : "default"; };
  return fmt::format(
      "{} of {} {} by {}, root {}, groups {}, grid {}, servers {}, segment {}, sends {}, shared "
      "memory {}",
      collective_names[order.collective], order.count, data_type_names[order.type],
      options.algorithm, order.root, shown(options.group_size), fmt::join(options.grid, "x"),
      shown(options.servers), shown(options.segment_bytes), options.send_bytes,
      options.shared_memory);
}

void validate(const World& world, const CollectiveArgs& order) {
  world.require_same(describe(order), "plan");
  if (order.count > GiB * MiB) fail("{} elements are past the limit of 2^50", order.count);
  if (order.options.send_bytes < 1 || order.options.send_bytes > GiB) {
    fail("a send must be from 1 byte to 1 GiB long");
  }
  if (order.collective == Collective::alltoall && order.count % world.size() != 0) {
    fail("an all-to-all needs equal parts, and {} elements do not divide among {} ranks",
         order.count, world.size());
  }
}

class Planner {
 public:
  Planner(World& world, const CollectiveArgs& order)
      : world_{world},
        order_{order},
        request_{order.collective, groups_for(world, order.options, order.hints), order.root,
                 order.options.servers,
                 order.options.grid.empty() ? order.hints.grid : Grid{order.options.grid}} {}

  PlannedExchange plan(const Algorithm& algorithm) const {
    const Problem problem = make_problem(algorithm, request_);
    if (algorithm.name == auto_name) return plan_best();
    PlannedExchange planned = by_best_transport(algorithm, problem);
    planned.info.algorithm = algorithm.name;
    planned.problem = problem;
    planned.info.servers = problem.servers;
    planned.info.scratch_bytes = planned.exchange->scratch_bytes();
    return planned;
  }

 private:
  PlannedExchange plan_best() const {
    const Algorithm* tuned = tuned_algorithm(world_, request_.collective, request_.groups,
                                             order_.count * size_of(order_.type));
    if (!tuned) return plan_by_rule();
    try {
      if (!make_problem(*tuned, request_).servers.empty())
        fail<Unsupported>("--servers would leave gradients out");
      return plan(*tuned);
    } catch (const Unsupported& reason) {
      PlannedExchange planned = plan_by_rule();
      planned.info.note =
          fmt::format("the tuning table's {} cannot run: {}", tuned->name, reason.what());
      return planned;
    }
  }

  PlannedExchange plan_by_rule() const {
    const auto best = [&](bool shared_memory) -> const Algorithm& {
      return best_algorithm(request_, order_.count * size_of(order_.type),
                            world_.nodes().count() == 1, shared_memory);
    };
    const Algorithm& first_choice = best(order_.options.shared_memory);
    if (first_choice.in_group != InGroup::only_shared) return plan(first_choice);
    return or_without_shared_memory([&] { return plan(first_choice); },
                                    [&] { return plan(best(false)); });
  }

  template <class With, class Without>
  static PlannedExchange or_without_shared_memory(const With& with, const Without& without) {
    try {
      return with();
    } catch (const Unsupported& shortage) {
      PlannedExchange planned = without();
      planned.info.note = fmt::format("ran without shared memory: {}", shortage.what());
      return planned;
    }
  }

  PlannedExchange by_best_transport(const Algorithm& algorithm, const Problem& problem) const {
    if (algorithm.forced_id != 0 && !order_.only_blocking) {
      fail<Unsupported>(
          "Open MPI's nonblocking allreduce has other algorithms; 'gradex run' times this one");
    }
    if (algorithm.name == library_name || algorithm.forced_id != 0) {
      return {plan_library(world_, problem, order_.type, order_.count, algorithm.forced_id),
              {.transport = "library"},
              order_.collective == Collective::reduce_scatter};
    }
    if (algorithm.in_group == InGroup::only_shared) return on_one_node(world_.nodes());
    const auto by_messages = [&] {
      return messages(algorithm.schedule(problem, world_.rank()),
                      has_block_per_rank(order_.collective));
    };
    if (algorithm.in_group == InGroup::messages || !order_.options.shared_memory ||
        problem.groups.largest() == 1 || !problem.groups.nested_in(world_.nodes())) {
      return by_messages();
    }
    return or_without_shared_memory([&] { return in_and_between_groups(algorithm, problem); },
                                    by_messages);
  }

  PlannedExchange messages(Schedule schedule, bool fixed_blocks) const {
    std::size_t segment_bytes = default_segment_bytes;
    if (order_.hints.slow_links)
      segment_bytes = schedule.is_pipeline() ? slow_link_segment_bytes : 0;
    MessagePlan made = plan_messages(
        world_, {.schedule = std::move(schedule),
                 .type = order_.type,
                 .count = order_.count,
                 .fixed_blocks = fixed_blocks,
                 .sends_from_input = order_.collective == Collective::alltoall,
                 .segment_bytes = order_.options.segment_bytes.value_or(segment_bytes),
                 .send_bytes = order_.options.send_bytes});
    return {std::move(made.exchange), {.transport = "messages", .segments = made.segments}};
  }

  template <class ShareOf>
  NodeTask node_task(const Groups& groups, const ShareOf& share_of) const {
    NodeTask task{groups, world_.rank(), order_.type, order_.count};
    for (const int rank : groups.fellows(world_.rank())) task.shares.push_back(share_of(rank));
    for (int rank = 0; rank < world_.size(); ++rank) {
      task.longest_share = std::max(task.longest_share, share_of(rank).count);
    }
    return task;
  }

  ElementRange share_on_one_node(int rank) const {
    const ElementRange whole{0, order_.count};
    if (order_.collective == Collective::broadcast)
      return rank == order_.root ? whole : ElementRange{};
    return whole.part(rank, world_.size());
  }

  PlannedExchange on_one_node(const Groups& nodes) const {
    if (nodes.count() > 1) {
      fail<Unsupported>(
          "it needs all ranks on one node, and they are on {}; 'hierarchical' spans nodes",
          nodes.count());
    }
    if (!order_.options.shared_memory) fail<Unsupported>("shared memory is turned off");
    NodeTask task = node_task(nodes, [this](int rank) { return share_on_one_node(rank); });
    if (order_.collective == Collective::allreduce)
      task.cut_for_allreduce(order_.type, order_.count);
    task.gathers = order_.collective != Collective::reduce_scatter;
    task.sums = !task.gathers || order_.collective == Collective::allreduce;
    return {plan_node(world_, task), {.transport = "shared-memory"}};
  }

  PlannedExchange in_and_between_groups(const Algorithm& algorithm, const Problem& problem) const {
    if (problem.groups.count() == 1) return on_one_node(problem.groups);
    Schedule between = algorithm.between_groups(problem, world_.rank());
    const NodeTask task = node_task(problem.groups, [&](int rank) {
      const BlockRange held = algorithm.held_between(problem, rank);
      return ElementRange{0, order_.count}.parts(held.first, held.end(), between.blocks);
    });
    NodeTask scatter = task;
    scatter.sums = true;
    NodeTask gather = task;
    gather.gathers = true;

    auto sequence = std::make_unique<SequenceExchange>();
    sequence->append(plan_node(world_, scatter));
    PlannedExchange middle = messages(std::move(between), true);
    sequence->append(std::move(middle.exchange));
    sequence->append(plan_node(world_, gather));
    return {std::move(sequence),
            {.transport = "shared-memory+messages", .segments = middle.info.segments}};
  }

  World& world_;
  const CollectiveArgs& order_;
  Request request_;
};

}  // namespace

Groups groups_for(const World& world, const PlanOptions& options, const TopologyHints& hints) {
  if (!options.group_size) return hints.groups.value_or(world.nodes());
  if (*options.group_size < 1) fail("a group needs at least 1 rank, not {}", *options.group_size);
  return Groups::consecutive(world.size(), *options.group_size);
}

const Algorithm* tuned_algorithm(const World& world, Collective collective, const Groups& groups,
                                 std::size_t bytes) {
  if (!world.tuning()) return nullptr;
  return world.tuning()->find({collective, world.size(), world.nodes().count(), groups.count()},
                              bytes);
}

PlannedExchange plan_exchange(World& world, const CollectiveArgs& order) {
  validate(world, order);
  return Planner{world, order}.plan(find_algorithm(order.options.algorithm));
}

}  // namespace gradex
