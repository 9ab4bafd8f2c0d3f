#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "measure/probe/probe_topology.hpp"

namespace gradex::measure {

/// Returns every pair of ends once. With more than `all_up_to` ends, it returns a seeded sample in
/// which each end has `all_up_to` partners, rounded down to an even number.
std::vector<Flow> choose_pairs(int ends, int all_up_to, std::uint64_t seed);

/// Packs pairs, first fit, into rounds that share no end or resource, forwards or all reversed.
std::vector<std::vector<Flow>> conflict_free_rounds(const ProbeTopology& topology,
                                                    std::span<const Flow> pairs);

/// Returns each end's partner in a seeded random pairing, or -1 for an end that is left over.
std::vector<int> random_partners(int ends, std::uint64_t seed);

}  // namespace gradex::measure
