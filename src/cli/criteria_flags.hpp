#pragma once

#include "acceptance/criteria.hpp"
#include "cli/command.hpp"

namespace gradex {

/// --thresholds, --baseline and --tolerance.
std::vector<Flag> criteria_flags();
CriteriaFiles criteria_files(const Arguments& arguments);

}  // namespace gradex
