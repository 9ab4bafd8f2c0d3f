#pragma once

#include "harness/placing.hpp"
#include "workload/program.hpp"
#include "workload/teams.hpp"

namespace gradex {

/// The ranks that share one of this rank's streams.
struct StreamTeam {
  World* world;
  std::vector<int> members;  ///< Their ranks in the job. On a pipeline's stream, only the peer.
  TopologyHints hints;
};

/// A layout laid on a job's ranks.
class StepTeams {
 public:
  /// Collective. `grid` overrides the fabric's.
  StepTeams(World& world, const Layout& layout, const TopologyHints& hints, const Extents& grid);

  World& everyone() const { return world_; }
  int stage() const { return stage_; }
  const StreamTeam& of(Stream stream) const { return teams_[static_cast<std::size_t>(stream)]; }

  /// Has a tag for each direction of the pipeline.
  const Channel& pipeline_channel() const { return pipeline_channel_; }

  /// The grid's dimensions along which each axis runs; empty without a grid.
  const Record& axis_dimensions() const { return axis_dimensions_; }

 private:
  void join(Stream stream, std::vector<int> members, const LayoutMap& map,
            const TopologyHints& around);

  World& world_;
  Channel pipeline_channel_;
  int stage_ = 0;
  std::vector<std::unique_ptr<World>> parts_;
  std::array<StreamTeam, stream_count> teams_{};
  Record axis_dimensions_ = Record::object();
};

}  // namespace gradex
