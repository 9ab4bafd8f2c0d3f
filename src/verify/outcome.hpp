#pragma once

#include "verify/simulation.hpp"

namespace gradex {

/// Checks the final values against the definition of the collective. Throws ScheduleError.
void check_outcome(const Problem& problem, const Holdings& holdings);

}  // namespace gradex
