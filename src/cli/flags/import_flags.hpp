#pragma once

#include "analyze/import/import.hpp"
#include "cli/command.hpp"

namespace gradex::cli {

/// --ranks, for a command that has no other use for it.
Flag log_ranks_flag();
/// --nodes and --collective, which supply facts that a log omits.
std::vector<Flag> import_flags();
analyze::ImportOptions import_options(const Arguments& arguments);
/// The files that the command names: result files, or logs as if they had been imported.
std::vector<records::ResultFile> read_results_or_logs(const Arguments& arguments);

}  // namespace gradex::cli
