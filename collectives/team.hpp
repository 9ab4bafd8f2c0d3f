#pragma once

#include <algorithm>
#include <functional>
#include <span>

#include "core/grid.hpp"
#include "core/ranges.hpp"

namespace gradex::comm {

/// The ordered ranks that run a phase together, and this rank's position among them.
struct Team {
  int size;
  int me;  ///< This rank's position.
  std::function<int(int position)> rank_at;

  /// Positions wrap, so team[me - 1] is always the previous rank.
  int operator[](int position) const { return rank_at(wrap(position, size)); }

  static Team everyone(int ranks, int rank) {
    return {ranks, rank, [](int position) { return position; }};
  }

  /// `ranks` must include `rank`, and outlive the team.
  static Team of(std::span<const int> ranks, int rank) {
    const auto position = std::find(ranks.begin(), ranks.end(), rank) - ranks.begin();
    return {static_cast<int>(ranks.size()), static_cast<int>(position),
            [ranks](int at) { return ranks[at]; }};
  }

  /// The ranks in line with `rank` along one dimension. `grid` must outlive the team.
  static Team along(const Grid& grid, int dimension, int rank) {
    return {grid.extent(dimension), grid.coordinate(rank, dimension),
            [&grid, dimension, rank](int at) { return grid.with_coordinate(rank, dimension, at); }};
  }

  /// The same cycle of ranks in the opposite direction.
  Team reversed() const {
    return {size, size - 1 - me, [*this](int at) { return (*this)[size - 1 - at]; }};
  }

  /// The same cycle of ranks, with position `first` in front.
  Team starting_at(int first) const {
    return {size, wrap(me - first, size), [*this, first](int at) { return (*this)[at + first]; }};
  }
};

}  // namespace gradex::comm
