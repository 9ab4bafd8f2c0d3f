#pragma once

#include "measure/dispatch/scheduler.hpp"
#include "measure/dispatch/shard_runner.hpp"

namespace gradex::measure {

/// The controller shares this rank's host, whose CPU is free while its accelerator computes.
inline constexpr int controller_rank = 0;

/// Tells ranks what to run and where to send the outputs, and receives their completion reports. No
/// data passes through it.
class Controller {
 public:
  Controller(const Graph& graph, SchedulingRules rules, comm::RequestPool& requests);

  /// Does nothing unless an invocation has finished since the scheduler last had nothing to assign.
  comm::Poll poll();

 private:
  void listen();
  void command(const Assignment& assignment);
  double now() const { return Seconds{Clock::now() - began_}.count(); }

  const Graph& graph_;
  Scheduler scheduler_;
  comm::RequestPool& requests_;
  Clock::time_point began_ = Clock::now();
  std::array<int, 2> report_{};
  std::vector<int> shards_done_;  ///< Indexed by invocation.
  int nodes_done_ = 0;
  bool may_assign_ = true;
};

/// A rank's connection to the controller.
class ControllerClient {
 public:
  /// Passes each command on to `runner`, until the controller has no more.
  ControllerClient(const Graph& graph, comm::RequestPool& requests, ShardRunner& runner);

  void report(GraphInvocation finished);

 private:
  void listen();

  const Graph& graph_;
  comm::RequestPool& requests_;
  ShardRunner& runner_;
  std::array<int, 3 + Graph::max_inputs> command_{};
};

}  // namespace gradex::measure
