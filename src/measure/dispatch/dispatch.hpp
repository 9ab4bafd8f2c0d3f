#pragma once

#include <set>

#include "measure/dispatch/graph.hpp"
#include "measure/harness/device.hpp"
#include "measure/harness/job_placement.hpp"

namespace gradex::measure {

enum class Policy { fixed, sequential, pathways };
inline constexpr EnumNames<Policy, 3> policy_names{"policy", {"static", "sequential", "pathways"}};

struct DispatchOptions {
  /// Returns the graph for a number of ranks, before it is laid out.
  std::function<Graph(int ranks)> graph_for;
  std::set<Policy> policies;
  int ahead = 1;  ///< The `pathways` policy's limit of unfinished invocations per rank.
  bool searches_overhead = true;
  ComputeKind compute_kind = ComputeKind::accelerator;
  PlanOptions plan;
  std::optional<FabricOptions> fabric;
  std::optional<std::string> timeline_path;
  TimingOptions timing;
};

/// Collective. Times the graph under each policy. Throws AgreedError after a wrong output.
void run_dispatch(Job& job, const DispatchOptions& options);

}  // namespace gradex::measure
