#pragma once

#include "cli/command.hpp"
#include "imports/import.hpp"
#include "model/machine.hpp"
#include "model/scenario.hpp"

namespace gradex {

/// --machine, --routing, --ranks, --ranks-per-node and --tuning.
std::vector<Flag> prediction_flags();
Machine machine_of(const Arguments& arguments);
/// The machine file supplies the defaults of --routing and --ranks-per-node.
ScenarioOptions scenario_options(const Arguments& arguments, const Machine& machine);

/// --ranks, for a command that has no other use for it.
Flag log_ranks_flag();
/// --nodes and --collective, which supply facts that a log omits.
std::vector<Flag> import_flags();
ImportOptions import_options(const Arguments& arguments);
/// The files that the command names: result files, or logs as if they had been imported.
std::vector<ResultFile> read_results_or_logs(const Arguments& arguments);

}  // namespace gradex
