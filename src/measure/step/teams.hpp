#pragma once

#include "measure/harness/job_placement.hpp"
#include "workload/program.hpp"
#include "workload/teams.hpp"

namespace gradex::measure {

/// The ranks that share one of this rank's streams. A pipeline's stream lists only the peer.
struct StreamTeam : workload::LayoutTeam {
  comm::World* world;
};

/// The process groups of a parallel layout that this rank belongs to.
class StepTeams {
 public:
  /// Collective. A non-empty `grid` overrides the fabric's grid.
  StepTeams(comm::World& world, const workload::Layout& layout, TopologyHints hints,
            const Extents& grid);

  comm::World& everyone() const { return world_; }
  int stage() const { return stage_; }
  const StreamTeam& of(workload::Stream stream) const {
    return teams_[static_cast<std::size_t>(stream)];
  }

  /// Has a tag for each direction of the pipeline.
  const comm::Channel& pipeline_channel() const { return pipeline_channel_; }

  /// The grid's dimensions along which each axis runs; empty without a grid.
  const records::NamedValues<std::vector<int>>& axis_dimensions() const { return axis_dimensions_; }

 private:
  comm::World& world_of(const std::vector<int>& members);

  comm::World& world_;
  comm::Channel pipeline_channel_;
  int stage_ = 0;
  std::vector<std::unique_ptr<comm::World>> parts_;
  std::array<StreamTeam, workload::stream_count> teams_{};
  records::NamedValues<std::vector<int>> axis_dimensions_;
};

}  // namespace gradex::measure
