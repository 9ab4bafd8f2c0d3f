#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "survey/terrain.hpp"

namespace gradex {

/// Each pair of ends once. Past `all_up_to` ends, a seeded sample in which each end has
/// `all_up_to - 1` partners, or one more to make them even.
std::vector<Flow> choose_pairs(int ends, int all_up_to, std::uint64_t seed);

/// Rounds in which no two pairs share an end or a resource, forwards or when all are reversed.
std::vector<std::vector<Flow>> conflict_free_rounds(const Terrain& terrain,
                                                    std::span<const Flow> pairs);

/// Each end's partner in a seeded random pairing; -1 for the odd one out.
std::vector<int> random_partners(int ends, std::uint64_t seed);

}  // namespace gradex
