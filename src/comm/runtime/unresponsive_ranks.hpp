#pragma once

#include <optional>
#include <vector>

#include "comm/runtime/world.hpp"
#include "core/units.hpp"

namespace gradex::comm {

/// Call after a failure that may have reached only some ranks. Ranks that still run check in for up
/// to `patience`. Exactly one of them gets the list of those that did not, and reports it.
std::optional<std::vector<int>> find_unresponsive_ranks(const World& world, Seconds patience);

}  // namespace gradex::comm
