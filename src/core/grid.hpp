#pragma once

#include <vector>

#include "core/extents.hpp"

namespace gradex {

/// Ranks on a grid that wraps around. Dimensions of size 1 are dropped, but one always remains.
class Grid {
 public:
  /// `rank_in_cell` is row-major. If it is empty, cell i holds rank i.
  explicit Grid(const Extents& extents, std::vector<int> rank_in_cell = {});

  /// Returns the two-dimensional grid of `ranks` cells that is closest to a square.
  static Grid squarest(int ranks);

  const Extents& extents() const { return extents_; }
  int dimensions() const { return dimensions_of(extents_); }
  int extent(int dimension) const { return extents_[dimension]; }
  int ranks() const { return static_cast<int>(rank_in_cell_.size()); }

  int rank_in(int cell) const { return rank_in_cell_[cell]; }
  int cell_of(int rank) const { return cell_of_rank_[rank]; }
  int coordinate(int rank, int dimension) const {
    return coordinate_along(extents_, dimension, cell_of(rank));
  }

  /// Returns the rank that has the coordinates of `rank`, except for `to` along `dimension`.
  int with_coordinate(int rank, int dimension, int to) const {
    const int distance = to - coordinate(rank, dimension);
    return rank_in(cell_of(rank) + distance * stride_along(extents_, dimension));
  }

 private:
  Extents extents_;
  std::vector<int> rank_in_cell_;
  std::vector<int> cell_of_rank_;
};

}  // namespace gradex
