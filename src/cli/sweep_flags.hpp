#pragma once

#include "cli/command.hpp"
#include "harness/sweep.hpp"

namespace gradex {

/// The flags that say what a size sweep exchanges and how often.
std::vector<Flag> sweep_flags();
SweepOptions sweep_options(const Arguments& arguments);

}  // namespace gradex
