#pragma once

#include "analyze/accept/criteria.hpp"
#include "cli/command.hpp"

namespace gradex::cli {

/// Parses a fraction written as "10%" or "0.1".
double parse_share(std::string_view text);

/// --thresholds, --baseline and --tolerance.
std::vector<Flag> criteria_flags();
analyze::CriteriaFiles criteria_files(const Arguments& arguments);

}  // namespace gradex::cli
