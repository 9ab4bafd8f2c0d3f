#pragma once

#include "comm/runtime/world.hpp"
#include "topology/host/topology.hpp"

namespace gradex::comm {

/// Collective. Pins ranks that have the same CPU mask to one CPU each, since a rank that migrates
/// loses its cache. A rank with a mask of its own keeps it. `cpu_group` has a label for each rank,
/// and ranks with the same label get neighbouring CPUs.
void bind_ranks(const World& world, const topology::Topology& topology,
                std::span<const int> cpu_group = {});

}  // namespace gradex::comm
