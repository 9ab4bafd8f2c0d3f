#pragma once

#include <optional>
#include <span>

#include "comm/schedule/block_map.hpp"
#include "topology/fabric/routing.hpp"

namespace gradex::predict {

/// Sums, over all rounds, the time that the round's busiest link needs, ignoring latency and
/// reduction. Returns nothing unless all ranks and lanes have the same number of rounds, without
/// pipelining. `block_map` counts bytes.
std::optional<Seconds> link_load_time(const topology::Fabric& fabric, topology::Routing routing,
                                      std::span<const int> endpoint_of_rank,
                                      std::span<const comm::Schedule> schedules,
                                      const comm::BlockMap& block_map);

}  // namespace gradex::predict
