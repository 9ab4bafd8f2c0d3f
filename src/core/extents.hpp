#pragma once

#include <functional>
#include <numeric>
#include <vector>

namespace gradex {

/// The size of a grid in each dimension. Cells are numbered row-major: the last index runs fastest.
using Extents = std::vector<int>;

inline int dimensions_of(const Extents& extents) { return static_cast<int>(extents.size()); }

/// Returns the difference between the cell numbers of two neighbours along `dimension`.
inline int stride_along(const Extents& extents, int dimension) {
  return std::accumulate(extents.begin() + dimension + 1, extents.end(), 1, std::multiplies{});
}

inline int cells_in(const Extents& extents) {
  return std::accumulate(extents.begin(), extents.end(), 1, std::multiplies{});
}

inline int coordinate_along(const Extents& extents, int dimension, int cell) {
  return cell / stride_along(extents, dimension) % extents[dimension];
}

inline std::vector<int> line_starts(const Extents& extents, int dimension) {
  std::vector<int> starts;
  for (int cell = 0, cells = cells_in(extents); cell < cells; ++cell) {
    if (coordinate_along(extents, dimension, cell) == 0) starts.push_back(cell);
  }
  return starts;
}

}  // namespace gradex
