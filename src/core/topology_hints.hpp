#pragma once

#include <optional>

#include "core/grid.hpp"
#include "core/groups.hpp"

namespace gradex {

/// What the planner is told about the network beyond the nodes. The caller's options override it.
struct TopologyHints {
  std::optional<Groups> groups;  ///< For the two-level algorithms. Without it, a group is a node.
  std::optional<Grid> grid;
  /// The links are so slow that sums take no time in comparison. Only pipelined algorithms then
  /// gain from segments, and they gain most from short ones.
  bool slow_links = false;
  /// Only pipelined algorithms are cut, because the costs at hand were fitted to whole messages.
  bool whole_messages = false;
};

}  // namespace gradex
