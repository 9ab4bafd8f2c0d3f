#pragma once

#include <optional>
#include <vector>

#include "model/costs.hpp"
#include "model/routes.hpp"
#include "model/step_graph.hpp"

namespace gradex {

/// A graph on its routes at one size. Segment s has nodes and messages of its own, numbered after
/// those of the segments before it.
struct Situation {
  const StepGraph& graph;
  const Routes& routes;
  const Costs& costs;
  int ranks;
  double segment_bytes;
  int segments = 1;
  int in_flight = 1;

  const StepGraph::Message& message(int id) const {
    return graph.messages[segments > 1 ? id % graph.messages.size() : id];
  }
  const StepGraph::Node& node(int id) const {
    return graph.nodes[segments > 1 ? id % graph.nodes.size() : id];
  }
  double bytes(int id) const { return segment_bytes * message(id).share; }
  double sum_time(int id) const { return segment_bytes * node(id).summed * costs.sum_per_byte; }
  /// Before its first byte moves.
  double delay(int id) const;
  /// The links' resources, then one for each rank's copies.
  int resources() const { return static_cast<int>(routes.resource_of_link().size()) + ranks; }

  /// Calls `visit(resource, seconds_per_byte)`.
  template <class Visit>
  void for_each_use(int id, const Visit& visit) const {
    const StepGraph::Message& sent = message(id);
    const auto uses = routes.uses(sent.route);
    for (const Routes::Use& use : uses)
      visit(use.resource, use.seconds_per_byte * costs.link_slowness);
    if (uses.empty() && costs.copy_per_byte > 0)
      visit(resources() - ranks + graph.nodes[sent.receiver].rank, costs.copy_per_byte);
  }
};

/// The order that schedules impose, whatever an engine makes of time. A message may move once both
/// its ends have begun their steps.
class Execution {
 public:
  explicit Execution(const Situation& situation);

  void deliver(int message);
  /// After its sums.
  void complete(int node);

  std::vector<int> movable;  ///< Messages, for the engine to take.
  std::vector<int> fed;      ///< Nodes whose messages have all been delivered, likewise.

 private:
  void release(int node);

  const Situation& situation_;
  int nodes_;
  int messages_;
  std::vector<std::uint8_t> awaited_nodes_;
  std::vector<int> awaited_messages_;
  std::vector<bool> half_posted_;
};

/// Seconds, with links shared max-min fairly. Nothing once `budget` link visits are spent.
std::optional<double> fair_flow_time(const Situation& situation, long long& budget);
/// Seconds, if all messages that can move do so together and the next wait for the last of them.
double lockstep_time(const Situation& situation);

}  // namespace gradex
