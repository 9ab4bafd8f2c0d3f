#pragma once

#include <span>
#include <string>

#include "results/result.hpp"

namespace gradex {

/// Where the bytes of one size's results went, on the machine and the fabric. Empty if none says.
std::string traffic_table(std::span<const Result> results);

}  // namespace gradex
