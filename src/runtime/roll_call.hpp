#pragma once

#include <optional>
#include <vector>

#include "core/units.hpp"
#include "runtime/world.hpp"

namespace gradex {

/// After a failure that may have reached only some ranks: those that can still run report in for up
/// to `patience`. One of them gets back the ranks that stayed silent, and speaks for all.
std::optional<std::vector<int>> roll_call(const World& world, Seconds patience);

}  // namespace gradex
