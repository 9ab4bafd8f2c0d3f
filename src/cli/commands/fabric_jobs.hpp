#pragma once

#include <vector>

#include "cli/command.hpp"
#include "cli/commands/fabric_description.hpp"

namespace gradex::cli {

/// Handles --jobs and --job-mixes. Returns each endpoint's job or -1; empty without --jobs.
std::vector<int> add_jobs(FabricReport& findings, const topology::Fabric& fabric,
                          const Arguments& arguments);

}  // namespace gradex::cli
