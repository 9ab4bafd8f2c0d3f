#pragma once

#include "measure/dispatch/scheduler.hpp"

namespace gradex::measure {

struct FixedAssignment {
  std::vector<int> first_ranks;  ///< The first rank of each component's slice.
  double length = 0;             ///< The estimated length of the schedule, in seconds.
  /// True if the search finished, and false if it stopped at its effort limit.
  bool is_best = false;
};

/// Searches for the one slice per component that gives the shortest schedule.
FixedAssignment best_fixed_assignment(const Graph& graph, CrossingCost crossing);

}  // namespace gradex::measure
