#pragma once

#include <string>
#include <vector>

#include "schedule/schedule.hpp"

namespace gradex {

/// "block 3", "blocks 0..3".
std::string describe(BlockRange blocks);

/// "send blocks 0..3 to rank 4".
std::string describe(const Transfer& transfer);

/// A line for each stored step, in words.
std::vector<std::string> describe(const Lane& lane);

}  // namespace gradex
