#pragma once

#include <span>
#include <string>

#include "records/result.hpp"

namespace gradex::measure {

/// The bytes that crossed each machine level and the busiest link. Empty if no result has them.
std::string traffic_table(std::span<const records::Result> results);

}  // namespace gradex::measure
