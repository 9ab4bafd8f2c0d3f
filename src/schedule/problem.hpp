#pragma once

#include <algorithm>
#include <vector>

#include "core/grid.hpp"
#include "core/groups.hpp"
#include "core/names.hpp"

namespace gradex {

enum class Collective { allreduce, reduce_scatter, allgather, broadcast, alltoall };
inline constexpr EnumNames<Collective, 5> collective_names{
    "collective", {"allreduce", "reduce-scatter", "allgather", "broadcast", "alltoall"}};

/// Whether block r of the buffer is rank r's by definition. Otherwise any cut of the buffer will
/// do.
constexpr bool has_block_per_rank(Collective collective) {
  return collective != Collective::allreduce && collective != Collective::broadcast;
}

/// What a schedule must achieve.
struct Problem {
  Collective collective;
  Groups groups;
  int root = 0;
  std::vector<int> servers;  ///< Ascending ranks that contribute nothing and need no result.
  std::optional<Grid> grid;  ///< Always there for an algorithm.

  int ranks() const { return groups.ranks(); }
  int workers() const { return ranks() - static_cast<int>(servers.size()); }
  bool is_worker(int rank) const {
    return !std::binary_search(servers.begin(), servers.end(), rank);
  }
};

}  // namespace gradex
