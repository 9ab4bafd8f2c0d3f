#pragma once

#include <initializer_list>
#include <vector>

#include "core/topology_hints.hpp"
#include "workload/program.hpp"

namespace gradex {

/// A layout laid on the ranks' grid. Each axis takes a run of one dimension where it can, and one
/// that no other axis has begun, so that its traffic has those links to itself. An axis that needs
/// several dimensions winds through them, with neighbours still next to each other.
class LayoutMap {
 public:
  LayoutMap(const Layout& layout, Grid grid);

  int coordinate(int rank, Axis axis) const;

  /// The rank that differs from `rank` only in having this coordinate.
  int moved(int rank, Axis axis, int to) const;

  /// The ranks that differ from `rank` only along `axes`, the first of which runs fastest.
  std::vector<int> team(int rank, std::initializer_list<Axis> axes) const;

  /// Those that share one of its collective streams.
  std::vector<int> team(int rank, Stream stream) const;

  /// Such a team as a grid of its own positions.
  Grid team_grid(const std::vector<int>& team) const;

  /// The grid's dimensions that an axis runs along.
  std::vector<int> dimensions(Axis axis) const;

 private:
  /// The part of one dimension that an axis takes.
  struct Run {
    int dimension;
    int length;
    int stride;  ///< In cells.
  };

  const std::vector<Run>& runs(Axis axis) const { return runs_[static_cast<std::size_t>(axis)]; }

  Layout layout_;
  Grid grid_;
  std::array<std::vector<Run>, 4> runs_;  ///< The slowest first.
};

/// Ranks that run a collective together.
struct LayoutTeam {
  std::vector<int> members;  ///< Their ranks in the job, in the order of their ranks in the team.
  TopologyHints hints;       ///< In terms of their ranks in the team.
};

/// Splits a job into the teams of a layout. Measured and predicted steps both use it.
class LayoutTeams {
 public:
  /// `hints` are those of the whole job. Refuses a grid of another size than the layout.
  LayoutTeams(const Layout& layout, TopologyHints hints);

  const LayoutMap& map() const { return map_; }
  /// The team that shares one of a rank's collective streams.
  LayoutTeam team(int rank, Stream stream) const;
  /// All teams of such a stream, starting with rank 0's.
  std::vector<LayoutTeam> teams(Stream stream) const;
  /// The other end of one of a rank's pipeline streams, or the rank itself where the pipeline ends.
  int pipeline_peer(int rank, Stream stream) const;

 private:
  Layout layout_;
  TopologyHints hints_;
  LayoutMap map_;
};

}  // namespace gradex
