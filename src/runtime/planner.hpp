#pragma once

#include <memory>

#include "core/groups.hpp"
#include "gradex/element.hpp"
#include "gradex/options.hpp"
#include "runtime/exchange.hpp"
#include "runtime/world.hpp"
#include "schedule/problem.hpp"

namespace gradex {

struct Order {
  Collective collective;
  DataType type;
  std::size_t count;
  int root = 0;
  PlanOptions options;
};

struct PlannedExchange {
  std::unique_ptr<Exchange> exchange;
  PlanInfo info;
  /// A reduce-scatter's result is at the front of the buffer, and not in this rank's share.
  bool result_at_front = false;
};

/// The groups that `options` ask for.
Groups groups_for(const World& world, const PlanOptions& options);

/// Collective. Throws the same error on every rank, Unsupported where the algorithm cannot apply.
PlannedExchange plan_exchange(World& world, const Order& order);

}  // namespace gradex
