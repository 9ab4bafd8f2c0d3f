#pragma once

#include "cli/command.hpp"
#include "harness/sweep.hpp"

namespace gradex {

/// From the values of -b, -e and -f.
std::vector<std::size_t> sizes_between(std::size_t smallest, std::size_t largest, double factor);

/// The flags that say what a size sweep exchanges and how often.
std::vector<Flag> sweep_flags();
/// From those alone.
SweepOptions sweep_settings(const Arguments& arguments);
/// With the fabric flags.
SweepOptions sweep_options(const Arguments& arguments);

}  // namespace gradex
