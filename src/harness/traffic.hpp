#pragma once

#include <optional>
#include <span>
#include <vector>

#include "runtime/exchange.hpp"
#include "runtime/world.hpp"

namespace gradex {

/// The bytes that this rank moved to each other one in an exchange's last run, where that is known.
std::optional<std::vector<double>> traffic_of(const World& world, const Exchange& exchange);

/// Collective. The most bytes that any one of `groups` sent to the others.
double most_bytes_leaving(const World& world, const Groups& groups,
                          std::span<const double> bytes_to_rank);

}  // namespace gradex
