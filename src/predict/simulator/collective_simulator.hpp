#pragma once

#include <optional>
#include <string>
#include <vector>

#include "predict/simulator/scenario.hpp"
#include "workload/teams.hpp"

namespace gradex::predict {

/// Predicts one collective at any size, by the plan that a measured run would use. Schedules are
/// built and routed again only when a size gets another algorithm.
class CollectiveSimulator {
 public:
  /// Each of `teams` runs the collective at the same time; by default all ranks are one team.
  /// `args.count` and `args.hints` are not used. The scenario must outlive this object.
  CollectiveSimulator(const Scenario& scenario, comm::CollectiveArgs args, const Costs& costs,
                      std::vector<workload::LayoutTeam> teams = {});

  /// Plans a buffer of `bytes`, to which the other methods then refer. Throws Unsupported where the
  /// plan cannot run, or has no schedule that could be simulated.
  void plan(std::size_t bytes);
  Estimate time() const;

  /// The plan of the first team, which has rank 0.
  const comm::PlanChoice& choice() const { return choices_.front(); }
  Pipelining pipelining() const { return pipelining_; }
  const std::vector<comm::Schedule>& schedules() const {
    return messages_->instances().front().schedules;
  }
  /// The load for a buffer of one byte.
  const ResourceLoad& unit_load() const { return unit_load_; }

 private:
  void build_simulators();

  const Scenario& scenario_;
  comm::CollectiveArgs args_;
  Costs costs_;
  std::vector<workload::LayoutTeam> teams_;
  std::vector<comm::PlanChoice> choices_;  ///< By team.
  double bytes_ = 0;
  Pipelining pipelining_;
  std::optional<ScheduleSimulator> messages_;
  /// The shared-memory phases of a two-level plan, which overlap none of its messages.
  std::optional<ScheduleSimulator> in_groups_;
  ResourceLoad unit_load_;
  std::string failure_reason_;  ///< Why the current plans cannot be simulated, if they cannot.
};

}  // namespace gradex::predict
