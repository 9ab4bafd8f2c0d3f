#pragma once

#include <map>

#include "comm/runtime/plan_exchange.hpp"
#include "measure/dispatch/graph.hpp"
#include "measure/harness/check_values.hpp"

namespace gradex::measure {

/// A component's collective, planned on the slice of ranks that this rank belongs to.
struct SliceCollective {
  comm::PlannedExchange planned;
  CheckValues values;
  std::size_t count;
  std::shared_ptr<std::byte> data;
  std::shared_ptr<std::byte> input;  ///< For an all-to-all.
  Seconds time{};
};

class SliceCollectives {
 public:
  /// Collective. Times each collective, and stores the time in its component.
  SliceCollectives(comm::World& world, Graph& graph, const PlanOptions& options, bool slow_links);

  /// Returns null for a component without a collective.
  const SliceCollective* of(const Component& component) const;

 private:
  using Shape = std::tuple<int, comm::Collective, std::size_t>;

  std::map<int, std::unique_ptr<comm::World>> slices_;  ///< By width.
  std::map<Shape, SliceCollective> collectives_;
};

}  // namespace gradex::measure
