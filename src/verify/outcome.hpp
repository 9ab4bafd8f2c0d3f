#pragma once

#include "verify/simulation.hpp"

namespace gradex {

/// Each collective's postcondition, apart from any algorithm. Throws Flaw.
void check_outcome(const Problem& problem, const Holdings& holdings);

}  // namespace gradex
