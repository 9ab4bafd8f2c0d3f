#pragma once

#include "machine/topology.hpp"
#include "runtime/world.hpp"

namespace gradex {

/// Collective. Ranks that were left to roam the same CPUs each take one of them, since a rank that
/// migrates loses its cache. A rank with CPUs of its own keeps them. `party` has a label for each
/// rank, to keep ranks together as seat() does.
void bind_ranks(const World& world, const Topology& topology, std::span<const int> party = {});

}  // namespace gradex
