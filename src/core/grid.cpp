#include "core/grid.hpp"

#include "core/errors.hpp"

namespace gradex {

Grid::Grid(const Extents& extents, std::vector<int> rank_in_cell)
    : rank_in_cell_{std::move(rank_in_cell)} {
  constexpr long long max_cells = 1 << 24;
  long long cells = 1;
  for (const int extent : extents) {
    cells *= extent;
    if (extent < 1 || cells > max_cells) fail("a grid must have from 1 to {} cells", max_cells);
    if (extent > 1) extents_.push_back(extent);
  }
  if (extents_.empty()) extents_.push_back(1);
  if (rank_in_cell_.empty()) {
    rank_in_cell_.resize(cells);
    std::iota(rank_in_cell_.begin(), rank_in_cell_.end(), 0);
  }
  cell_of_rank_.resize(cells);
  for (int cell = 0; cell < cells; ++cell) cell_of_rank_[rank_in(cell)] = cell;
}

Grid Grid::squarest(int ranks) {
  int columns = 1;
  for (int side = 2; side * side <= ranks; ++side) {
    if (ranks % side == 0) columns = side;
  }
  return Grid{{ranks / columns, columns}};
}

}  // namespace gradex
