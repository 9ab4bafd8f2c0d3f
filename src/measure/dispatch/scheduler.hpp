#pragma once

#include <climits>

#include "measure/dispatch/graph.hpp"

namespace gradex::measure {

/// The cost of a message between two islands, in seconds.
struct CrossingCost {
  double latency = 0;
  double per_byte = 0;
};

struct SchedulingRules {
  CrossingCost crossing;
  int depth = INT_MAX;  ///< The most unfinished invocations that may be queued on a rank.
  bool waits_for_inputs = false;
  std::vector<int> fixed;  ///< Each component's first rank. If empty, the scheduler chooses.
};

/// Issues invocations one at a time, producers first. Times are seconds on the caller's clock.
class Scheduler {
 public:
  Scheduler(const Graph& graph, SchedulingRules rules);

  /// Returns the next invocation and its slice, or nothing if none can be issued yet.
  std::optional<Assignment> next(double now);
  void finish(GraphInvocation invocation, double now);

  bool has_work_left() const { return issued_ < graph_.invocations; }
  /// Returns the estimated time at which everything issued so far will have finished.
  double makespan() const;

 private:
  struct InvocationState {
    int first_rank = -1;
    double issued = 0;
    double end = 0;
    bool finished = false;
  };
  struct Option {
    GraphInvocation invocation;
    int first_rank;
    double start;
    double slice_free;
    double link_time = 0;  ///< The time that its inputs occupy links between islands.
    double idle = 0;       ///< The time that its ranks idle before it starts, summed.
    int remote_inputs = 0;
  };

  InvocationState& state(GraphInvocation invocation) {
    return invocations_[graph_.id_of(invocation)];
  }
  RankRange slice_of(GraphInvocation invocation, int first_rank) const;
  bool is_available(GraphInvocation invocation);
  Option option_on(GraphInvocation invocation, int first_rank, double now,
                   bool reserves_links = false);
  std::vector<Option> ranked_options(double now);
  bool has_room(const Option& option) const;
  bool can_backfill(const Option& filler, const Option& wanted) const;
  void reserve(GraphInvocation invocation, double now);
  void reestimate(double now);

  const Graph& graph_;
  SchedulingRules rules_;
  std::vector<std::vector<int>> slices_;  ///< The first ranks of each component's slices.
  std::vector<InvocationState> invocations_;
  std::vector<int> next_run_;         ///< The next run to issue, for each vertex.
  std::vector<double> virtual_time_;  ///< Each task's issued compute, divided by its share.
  std::vector<double> free_at_;       ///< This vector and the next two are indexed by rank.
  std::vector<double> last_finish_;
  std::vector<int> queued_;
  std::vector<double> link_free_at_;  ///< Indexed by the sending island.
  std::vector<GraphInvocation> unfinished_;
  int issued_ = 0;
  bool estimates_stale_ = false;
};

struct FixedSchedule {
  std::vector<Assignment> order;
  double length = 0;
};

/// Schedules the whole graph in advance, from the estimates alone.
FixedSchedule schedule_ahead(const Graph& graph, SchedulingRules rules);

}  // namespace gradex::measure
