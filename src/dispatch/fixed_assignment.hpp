#pragma once

#include "dispatch/scheduler.hpp"

namespace gradex {

struct FixedAssignment {
  std::vector<int> first_ranks;  ///< By component.
  double length = 0;             ///< Of its schedule, by the estimates.
  /// Whether every other one was scheduled too, or ruled out by the load of a rank or a link.
  bool is_best = false;
};

/// The slice for each component that gives the shortest schedule. The search is bounded.
FixedAssignment best_fixed_assignment(const Graph& graph, Crossing crossing);

}  // namespace gradex
