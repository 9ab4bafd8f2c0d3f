#pragma once

#include <span>

#include "machine/topology.hpp"

namespace gradex {

/// One CPU of `allowed` for each rank, with neighbouring ranks close together.
///
/// Neighbours with the same label are a party. Each party gets one domain of the smallest level
/// that can hold them all, and the parties spread over the machine. No two ranks share a core while
/// one is free, nor a hardware thread while one is free.
std::vector<int> seat(const Topology& topology, const CpuList& allowed,
                      std::span<const int> labels);

/// How many ranks fall in each domain, from the smallest level that parts them evenly, when `ranks`
/// of them spread over `allowed`.
std::vector<int> ranks_per_domain(const Topology& topology, const CpuList& allowed, int ranks);

}  // namespace gradex
