#pragma once

#include "topology/fabric/fabric.hpp"

namespace gradex::topology {

struct Diameter {
  int links;   ///< The hops of the longest shortest route between usable endpoints, with traces.
  bool exact;  ///< Otherwise the search ran out of its budget, and this is a lower bound.
};

/// The number of ports that the search may visit, which takes about a second.
inline constexpr long long default_diameter_budget = 600'000'000;

Diameter diameter_of(const Fabric& fabric, long long budget = default_diameter_budget);

struct Bisection {
  double rate;  ///< Bytes per second in one direction between two halves of the usable endpoints.
  double relative;  ///< `rate` divided by the injection bandwidth of half the endpoints.
  bool exact;       ///< Otherwise an upper bound: the narrowest of the cuts that were tried.
};

Bisection bisection_of(const Fabric& fabric);

}  // namespace gradex::topology
