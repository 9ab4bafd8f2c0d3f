#pragma once

#include <string>

#include "topology/placement/plan.hpp"

namespace gradex::topology {

/// Throws if a launcher would misread the name, for example because of a space or an equals sign.
void require_plain_host_name(const std::string& host);

/// Returns an Open MPI rankfile, which uses hwloc's logical core numbers.
std::string rankfile(const PlacementPlan& plan);

/// Returns a file for SLURM_HOSTFILE, with one line per task.
std::string slurm_hostfile(const PlacementPlan& plan);

/// Returns a value for srun's --cpu-bind, such as "map_cpu:0,2,4", which uses OS CPU numbers.
std::string slurm_cpu_map(const PlacementPlan& plan);

}  // namespace gradex::topology
