#pragma once

#include "dispatch/fixed_assignment.hpp"
#include "harness/dispatch/dispatch.hpp"
#include "harness/dispatch/shard_runner.hpp"

namespace gradex {

/// One rank's account of running all of a graph once.
struct Pass {
  Clock::time_point began;
  Seconds length;
  std::vector<NodeTimes> log;
  double digest;  ///< Of all ranks.
  std::optional<std::string> wrong;
};

/// Runs a graph under any policy. Every call is collective.
class Passes {
 public:
  /// Adds the times of its collectives to the graph. Its compute times may change between passes.
  Passes(World& world, Graph& graph, const DispatchOptions& options, Device& device,
         Crossing crossing, bool slow_links);

  Pass run(Policy policy);
  /// Searched for once, when it is first needed.
  const FixedAssignment& fixed_assignment();

 private:
  World& world_;
  const Graph& graph_;
  const DispatchOptions& options_;
  Device& device_;
  Crossing crossing_;
  Payloads payloads_;
  Gangs gangs_;
  Channel channel_;
  double wanted_digest_;
  std::optional<FixedAssignment> fixed_;
  std::vector<Assignment> fixed_order_;
};

/// Collective. Times messages between the first island and the last.
Crossing measure_crossing(World& world, const Graph& graph, std::size_t send_bytes);

}  // namespace gradex
