#pragma once

#include <vector>

#include "core/extents.hpp"

namespace gradex::comm {

/// A closed walk between neighbours that visits every cell of a wrapping grid once.
struct Cycle {
  std::vector<int> cells;
  std::vector<int> place_of_cell;
};

/// Two cycles that share no link of a two-dimensional grid. A line has only one, and so has a grid
/// of 2 by an odd number. The result is kept until this thread asks about another grid.
const std::vector<Cycle>& disjoint_cycles(const Extents& extents);

}  // namespace gradex::comm
