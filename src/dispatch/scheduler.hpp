#pragma once

#include <climits>

#include "dispatch/graph.hpp"

namespace gradex {

/// What a message between two islands takes, in seconds.
struct Crossing {
  double latency = 0;
  double per_byte = 0;
};

struct SchedulingRules {
  Crossing crossing;
  int depth = INT_MAX;  ///< The most unfinished nodes that a rank is given.
  bool waits_for_inputs = false;
  std::vector<int> fixed;  ///< Each component's first rank. Empty leaves them free.
};

/// Hands out nodes one at a time, inputs first. Ranks run theirs in that one order, so no two
/// collectives ever wait for each other.
///
/// The task that is furthest behind its share picks its oldest node, on the slice where that should
/// start soonest. Any node that fills the time until then goes first. Times are seconds on the
/// caller's clock: estimates, which each report of a finished node corrects.
class Scheduler {
 public:
  Scheduler(const Graph& graph, SchedulingRules rules);

  /// Nothing while no node may be handed out.
  std::optional<Assignment> next(double now);
  void finish(GraphNode node, double now);

  bool has_nodes_left() const { return handed_out_ < graph_.nodes; }
  /// When all that was handed out should be done.
  double horizon() const;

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
    double link_time = 0;  ///< That its inputs take between islands.
    double idle = 0;       ///< That it leaves on its ranks.
    int remote_inputs = 0;
  };

  NodeState& state(GraphNode node) { return nodes_[graph_.id_of(node)]; }
  RankRange slice_of(GraphNode node, int first_rank) const;
  bool is_available(GraphNode node);
  Option option_on(GraphNode node, int first_rank, double now, bool reserves_links = false);
  std::vector<Option> ranked_options(double now);
  bool has_room(const Option& option) const;
  bool fills_time_before(const Option& filler, const Option& wanted) const;
  void reserve(GraphNode node, double now);
  void estimate_again(double now);

  const Graph& graph_;
  SchedulingRules rules_;
  std::vector<std::vector<int>> slices_;  ///< By component.
  std::vector<NodeState> nodes_;
  std::vector<int> next_run_;    ///< By vertex.
  std::vector<double> served_;   ///< By task, over its share.
  std::vector<double> free_at_;  ///< By rank, as are the next two.
  std::vector<double> last_finish_;
  std::vector<int> queued_;
  std::vector<double> link_free_at_;  ///< Out of each island.
  std::vector<GraphNode> unfinished_;
  int handed_out_ = 0;
  bool has_news_ = false;
};

struct FixedSchedule {
  std::vector<Assignment> order;
  double length = 0;
};

/// All of it at once, by the estimates alone.
FixedSchedule schedule_ahead(const Graph& graph, SchedulingRules rules);

}  // namespace gradex
