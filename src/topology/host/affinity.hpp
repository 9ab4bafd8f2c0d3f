#pragma once

#include <span>
#include <vector>

namespace gradex::topology {

/// OS indices of CPUs, in ascending order.
using CpuList = std::vector<int>;

/// Returns the calling thread's current CPU affinity.
CpuList allowed_cpus();

/// Returns whether one host's ranks, with these affinities, cannot each have a CPU of their own.
bool is_oversubscribed(std::span<const CpuList> allowed);

}  // namespace gradex::topology
