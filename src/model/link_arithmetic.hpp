#pragma once

#include <optional>
#include <span>

#include "fabric/routing.hpp"
#include "schedule/binding.hpp"

namespace gradex {

/// Link-load arithmetic: the sum over steps of the time that the step's busiest link needs, with no
/// latency and free sums. It means something only where all ranks and lanes take equally many steps
/// together, and is nothing elsewhere. `binding` counts bytes.
std::optional<Seconds> stepwise_time(const Fabric& fabric, Routing routing,
                                     std::span<const int> endpoint_of_rank,
                                     std::span<const Schedule> schedules, const Binding& binding);

}  // namespace gradex
