#pragma once

#include <memory>

#include "core/groups.hpp"
#include "gradex/element.hpp"
#include "gradex/options.hpp"
#include "runtime/exchange.hpp"
#include "runtime/world.hpp"
#include "schedule/problem.hpp"

namespace gradex {

/// What is known of the network beyond the nodes. The caller's options come first.
struct TopologyHints {
  std::optional<Groups> groups;
  std::optional<Grid> grid;
  /// Sums take no time beside such links, so only pipelines gain from segments, and from short
  /// ones.
  bool slow_links = false;
};

struct CollectiveArgs {
  Collective collective;
  DataType type;
  std::size_t count;
  int root = 0;
  PlanOptions options;
  TopologyHints hints;
  bool only_blocking = false;  ///< The plan will be run, and never started.
};

struct PlannedExchange {
  std::unique_ptr<Exchange> exchange;
  PlanInfo info;
  /// A reduce-scatter's result is at the front of the buffer, and not in this rank's share.
  bool result_at_front = false;
  std::optional<Problem> problem;
};

/// The groups that `options` ask for.
Groups groups_for(const World& world, const PlanOptions& options, const TopologyHints& hints);

/// What the world's tuning table has for `auto`, if anything.
const Algorithm* tuned_algorithm(const World& world, Collective collective, const Groups& groups,
                                 std::size_t bytes);

/// Collective. Throws the same error on every rank, Unsupported where the algorithm cannot apply.
PlannedExchange plan_exchange(World& world, const CollectiveArgs& order);

}  // namespace gradex
