#pragma once

#include <climits>

#include "dispatch/graph.hpp"

namespace gradex {

/// The cost of a message between two islands, in seconds.
struct Crossing {
  double latency = 0;
  double per_byte = 0;
};

struct SchedulingRules {
  Crossing crossing;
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
  void finish(GraphNode node, double now);

  bool has_nodes_left() const { return issued_ < graph_.nodes; }
  /// Returns the estimated time at which everything issued so far will have finished.
  double makespan() const;

 private:
  struct NodeState {
    int first_rank = -1;
    double issued = 0;
    double end = 0;
    bool finished = false;
  };
  struct Option {
    GraphNode node;
    int first_rank;
    double start;
    double slice_free;
    double link_time = 0;  ///< The time that its inputs occupy links between islands.
    double idle = 0;       ///< The time that its ranks idle before it starts, summed.
    int remote_inputs = 0;
  };

  NodeState& state(GraphNode node) { return nodes_[graph_.id_of(node)]; }
  RankRange slice_of(GraphNode node, int first_rank) const;
  bool is_available(GraphNode node);
  Option option_on(GraphNode node, int first_rank, double now, bool reserves_links = false);
  std::vector<Option> ranked_options(double now);
  bool has_room(const Option& option) const;
  bool can_backfill(const Option& filler, const Option& wanted) const;
  void reserve(GraphNode node, double now);
  void reestimate(double now);

  const Graph& graph_;
  SchedulingRules rules_;
  std::vector<std::vector<int>> slices_;  ///< The first ranks of each component's slices.
  std::vector<NodeState> nodes_;
  std::vector<int> next_run_;         ///< The next run to issue, for each vertex.
  std::vector<double> virtual_time_;  ///< Each task's issued compute, divided by its share.
  std::vector<double> free_at_;       ///< This vector and the next two are indexed by rank.
  std::vector<double> last_finish_;
  std::vector<int> queued_;
  std::vector<double> link_free_at_;  ///< Indexed by the sending island.
  std::vector<GraphNode> unfinished_;
  int issued_ = 0;
  bool estimates_stale_ = false;
};

struct FixedSchedule {
  std::vector<Assignment> order;
  double length = 0;
};

/// Schedules the whole graph in advance, from the estimates alone.
FixedSchedule schedule_ahead(const Graph& graph, SchedulingRules rules);

}  // namespace gradex
