#pragma once

#include "comm/verify/symbolic_execution.hpp"

namespace gradex::comm {

/// Checks the final values against the definition of the collective. Throws ScheduleError.
void check_postcondition(const Problem& problem, const FinalState& state);

}  // namespace gradex::comm
