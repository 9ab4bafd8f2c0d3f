#pragma once

#include "measure/dispatch/dispatch.hpp"
#include "measure/dispatch/fixed_assignment.hpp"
#include "measure/dispatch/shard_runner.hpp"

namespace gradex::measure {

/// One rank's log of a pass, which is one execution of the whole graph.
struct Pass {
  Clock::time_point began;
  Seconds length;
  std::vector<NodeTimes> log;
  double digest;  ///< Summed over all ranks.
  std::optional<std::string> wrong;
};

/// Runs a graph under any policy. Every call is collective.
class GraphRunner {
 public:
  /// Stores the collectives' times in the graph. Compute times may change between passes.
  GraphRunner(comm::World& world, Graph& graph, const DispatchOptions& options, Device& device,
              CrossingCost crossing, bool slow_links);

  Pass run(Policy policy);
  /// The search runs on the first call only.
  const FixedAssignment& fixed_assignment();

 private:
  comm::World& world_;
  const Graph& graph_;
  const DispatchOptions& options_;
  Device& device_;
  CrossingCost crossing_;
  Payloads payloads_;
  SliceCollectives collectives_;
  comm::Channel channel_;
  double wanted_digest_;
  std::optional<FixedAssignment> fixed_;
  std::vector<Assignment> fixed_order_;
};

/// Collective. Times messages between the first island and the last.
CrossingCost measure_crossing(comm::World& world, const Graph& graph, std::size_t send_bytes);

}  // namespace gradex::measure
