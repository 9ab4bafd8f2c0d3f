#pragma once

#include <climits>
#include <optional>
#include <string_view>
#include <vector>

#include "schedule/problem.hpp"
#include "schedule/schedule.hpp"

namespace gradex {

using ScheduleFunction = Schedule (*)(const Problem&, int rank);

/// How an algorithm's steps inside a group are carried out.
enum class InGroup {
  messages,       ///< Point-to-point, like every other step.
  prefer_shared,  ///< Through shared memory where groups lie inside nodes and there is room.
  only_shared,    ///< Through shared memory, with all ranks on one node.
};

/// A row of the catalogue. In formulas, P ranks form M groups of N, and the buffer is B bytes.
struct Algorithm {
  std::string_view name;
  std::string_view summary;
  std::string_view steps;
  std::string_view bytes;  ///< Sent by the busiest rank.
  std::vector<Collective> collectives;
  ScheduleFunction schedule =
      nullptr;  ///< Null for `auto` and `mpi`, which have none of their own.

  bool uses_groups = false;
  bool uses_grid = false;
  int most_dimensions = INT_MAX;  ///< Of the grid.

  /// For parameter servers: picks the dedicated ranks, given --servers.
  std::vector<int> (*pick_servers)(const Groups&, std::optional<int> wanted) = nullptr;

  InGroup in_group = InGroup::messages;
  /// With shared memory: what remains of `schedule` between its first and last step, and the
  /// blocks that a rank holds meanwhile.
  ScheduleFunction between_groups = nullptr;
  BlockRange (*held_between)(const Problem&, int rank) = nullptr;

  int forced_id = 0;  ///< For one of Open MPI's own allreduce algorithms, its number there.

  bool serves(Collective collective) const {
    return std::find(collectives.begin(), collectives.end(), collective) != collectives.end();
  }
};

}  // namespace gradex
