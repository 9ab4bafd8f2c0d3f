#pragma once

#include <algorithm>
#include <vector>

#include "core/grid.hpp"
#include "core/groups.hpp"
#include "core/names.hpp"

namespace gradex::comm {

enum class Collective { allreduce, reduce_scatter, allgather, broadcast, alltoall };
inline constexpr EnumNames<Collective, 5> collective_names{
    "collective", {"allreduce", "reduce-scatter", "allgather", "broadcast", "alltoall"}};

/// Returns whether block r belongs to rank r by definition. If not, any number of blocks works.
constexpr bool has_block_per_rank(Collective collective) {
  return collective != Collective::allreduce && collective != Collective::broadcast;
}

/// What a schedule must achieve.
struct Problem {
  Collective collective;
  Groups groups;
  int root = 0;
  std::vector<int> servers;  ///< Dedicated servers, ascending. They have no input or result.
  std::optional<Grid> grid;  ///< It is always set when an algorithm receives the problem.

  int ranks() const { return groups.ranks(); }
  int workers() const { return ranks() - static_cast<int>(servers.size()); }
  bool is_worker(int rank) const {
    return !std::binary_search(servers.begin(), servers.end(), rank);
  }
};

}  // namespace gradex::comm
