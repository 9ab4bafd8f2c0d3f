#pragma once

#include <string>

#include "placement/plan.hpp"

namespace gradex {

/// Refuses a name that a launcher would misread, such as one with a blank or an equals sign.
void require_plain_host_name(const std::string& host);

/// For Open MPI, which takes hwloc's logical core numbers.
std::string rankfile(const PlacementPlan& plan);

/// For SLURM_HOSTFILE: a line for each task.
std::string slurm_hostfile(const PlacementPlan& plan);

/// For srun's --cpu-bind, which takes OS numbers: "map_cpu:0,2,4".
std::string slurm_cpu_map(const PlacementPlan& plan);

}  // namespace gradex
