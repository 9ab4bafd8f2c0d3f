#pragma once

#include <span>
#include <string>

#include "records/result.hpp"

namespace gradex {

/// The bytes that crossed each machine level and the busiest link. Empty if no result has them.
std::string traffic_table(std::span<const Result> results);

}  // namespace gradex
