#pragma once

#include "fabric/fabric.hpp"

namespace gradex {

struct Diameter {
  int links;   ///< On the longest shortest route between usable endpoints, traces included.
  bool exact;  ///< Otherwise the search ran out of its budget, and this is a lower bound.
};

/// Ports that the search may look through: about a second's work.
inline constexpr long long default_diameter_budget = 600'000'000;

Diameter diameter_of(const Fabric& fabric, long long budget = default_diameter_budget);

struct Bisection {
  double rate;      ///< Bytes a second in one direction between two halves of the usable endpoints.
  double relative;  ///< To what the ports of half the endpoints could inject.
  bool exact;       ///< Otherwise an upper bound: the narrowest of the cuts that were tried.
};

Bisection bisection_of(const Fabric& fabric);

}  // namespace gradex
