#pragma once

#include <map>

#include "dispatch/graph.hpp"
#include "harness/check_values.hpp"
#include "runtime/planner.hpp"

namespace gradex {

/// A component's inner collective, ready on the one slice of its width that this rank is in.
struct Gang {
  PlannedExchange planned;
  CheckValues values;
  std::size_t count;
  std::shared_ptr<std::byte> data;
  std::shared_ptr<std::byte> input;  ///< For an all-to-all.
  Seconds time{};
};

class Gangs {
 public:
  /// Collective. Times each collective, and notes that in its component.
  Gangs(World& world, Graph& graph, const PlanOptions& options, bool slow_links);

  /// Null for a component without a collective.
  const Gang* of(const Component& component) const;

 private:
  using Shape = std::tuple<int, Collective, std::size_t>;

  std::map<int, std::unique_ptr<World>> slices_;  ///< By width.
  std::map<Shape, Gang> gangs_;
};

}  // namespace gradex
