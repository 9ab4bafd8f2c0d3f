#pragma once

#include "measure/emulate/network.hpp"

namespace gradex::measure {

/// Saturates every link with TCP in both directions at once, which is the heaviest load that a run
/// can cause. Returns the fraction of their configured rate that the links achieved, at most 1.
double measure_achieved_share(const Network& network, const topology::Fabric& fabric);

}  // namespace gradex::measure
