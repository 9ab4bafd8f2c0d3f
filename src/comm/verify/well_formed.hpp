#pragma once

#include <span>

#include "comm/schedule/problem.hpp"
#include "comm/schedule/schedule.hpp"

namespace gradex::comm {

/// Checks the rules that need no execution, such as valid ranks and blocks. Throws ScheduleError.
void check_well_formed(const Problem& problem, std::span<const Schedule> schedules);

}  // namespace gradex::comm
