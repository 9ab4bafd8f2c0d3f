#pragma once

#include <span>
#include <vector>

namespace gradex {

/// Ascending OS indices of CPUs.
using CpuList = std::vector<int>;

/// The CPUs that the calling thread may run on now.
CpuList allowed_cpus();

/// Whether ranks of one machine, with these allowed CPUs, must take turns on some CPU.
bool must_take_turns(std::span<const CpuList> allowed);

}  // namespace gradex
