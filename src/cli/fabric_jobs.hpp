#pragma once

#include <string>
#include <vector>

#include "cli/command.hpp"
#include "fabric/fabric.hpp"
#include "results/record.hpp"

namespace gradex {

/// What `gradex fabric` will print, gathered before any of it is.
struct FabricFindings {
  std::vector<Record> records;
  std::string text;
};

/// Serves --jobs and --job-mixes. Returns each endpoint's job or -1; empty without --jobs.
std::vector<int> add_jobs(FabricFindings& findings, const Fabric& fabric,
                          const Arguments& arguments);

}  // namespace gradex
