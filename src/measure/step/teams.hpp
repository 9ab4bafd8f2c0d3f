#pragma once

#include "measure/harness/job_placement.hpp"
#include "workload/program.hpp"
#include "workload/teams.hpp"

namespace gradex {

/// The ranks that share one of this rank's streams. A pipeline's stream lists only the peer.
struct StreamTeam : LayoutTeam {
  World* world;
};

/// The process groups of a parallel layout that this rank belongs to.
class StepTeams {
 public:
  /// Collective. A non-empty `grid` overrides the fabric's grid.
  StepTeams(World& world, const Layout& layout, TopologyHints hints, const Extents& grid);

  World& everyone() const { return world_; }
  int stage() const { return stage_; }
  const StreamTeam& of(Stream stream) const { return teams_[static_cast<std::size_t>(stream)]; }

  /// Has a tag for each direction of the pipeline.
  const Channel& pipeline_channel() const { return pipeline_channel_; }

  /// The grid's dimensions along which each axis runs; empty without a grid.
  const NamedValues<std::vector<int>>& axis_dimensions() const { return axis_dimensions_; }

 private:
  World& world_of(const std::vector<int>& members);

  World& world_;
  Channel pipeline_channel_;
  int stage_ = 0;
  std::vector<std::unique_ptr<World>> parts_;
  std::array<StreamTeam, stream_count> teams_{};
  NamedValues<std::vector<int>> axis_dimensions_;
};

}  // namespace gradex
