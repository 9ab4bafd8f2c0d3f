#pragma once

#include <optional>
#include <string>
#include <vector>

#include "machine/topology.hpp"
#include "placement/arrangement.hpp"
#include "placement/locality.hpp"

namespace gradex {

/// Hosts of one kind, and the CPUs that ranks may have on each.
struct Cluster {
  Topology topology;
  CpuList allowed;
  std::vector<std::string> hosts;
};

struct PlannedRank {
  Site site;
  int cpu;
};

struct PlacementPlan {
  std::vector<PlannedRank> ranks;
  std::optional<Arrangement> arrangement;
  /// The CPU of each host's first rank, second rank and so on: Slurm takes one list for all hosts.
  std::vector<int> cpu_map;
  bool oversubscribed = false;
};

/// Where `ranks` ranks would go, without running them. `fabric` may be null.
PlacementPlan plan_placement(const Cluster& cluster, int ranks, const Fabric* fabric,
                             MappingChoice choice);

}  // namespace gradex
