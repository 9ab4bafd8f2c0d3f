#pragma once

#include <span>

#include "topology/host/topology.hpp"

namespace gradex::topology {

/// Returns a CPU of `allowed` for each rank, keeping consecutive ranks with equal labels close.
/// Ranks share a core only if no core is free, and a hardware thread only if no thread is free.
std::vector<int> assign_cpus(const Topology& topology, const CpuList& allowed,
                             std::span<const int> labels);

/// Returns the ranks per domain at each level whose domains divide `ranks` evenly, smallest level
/// first.
std::vector<int> ranks_per_domain(const Topology& topology, const CpuList& allowed, int ranks);

}  // namespace gradex::topology
