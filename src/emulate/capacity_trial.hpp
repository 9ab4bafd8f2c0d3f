#pragma once

#include "emulate/network.hpp"

namespace gradex {

/// Fills every link with TCP in both directions at once, which is the most that a run can ask of
/// the machine. Returns the share of their rate that the links carried, up to 1.
double carried_share(const Network& network, const Fabric& fabric);

}  // namespace gradex
