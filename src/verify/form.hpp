#pragma once

#include <span>

#include "schedule/problem.hpp"
#include "schedule/schedule.hpp"

namespace gradex {

/// The rules that each schedule must keep on its own. Throws Flaw.
void check_form(const Problem& problem, std::span<const Schedule> schedules);

}  // namespace gradex
