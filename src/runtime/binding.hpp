#pragma once

#include "machine/topology.hpp"
#include "runtime/world.hpp"

namespace gradex {

/// Collective. Ranks that were left to roam the same CPUs each take one of them, since a rank that
/// migrates loses its cache. A rank with CPUs of its own keeps them.
void bind_ranks(const World& world, const Topology& topology);

}  // namespace gradex
