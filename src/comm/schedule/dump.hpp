#pragma once

#include <string>
#include <vector>

#include "comm/schedule/schedule.hpp"

namespace gradex::comm {

std::string describe(BlockRange blocks);

/// Returns text such as "send blocks 0..3 to rank 4".
std::string describe(const Transfer& transfer);

/// Returns one line per round. A repeated round is shown once.
std::vector<std::string> describe(const Lane& lane);

}  // namespace gradex::comm
