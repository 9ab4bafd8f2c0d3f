#pragma once

#include <optional>
#include <string>

namespace gradex::topology {

/// This process's index and the number of processes, as the launcher's variables report them.
struct Launch {
  int task;
  int tasks;
  std::string variable;  ///< The environment variable from which `tasks` was read.
};

std::optional<Launch> current_launch();

/// Returns Slurm's path of switches down to this host's leaf, or "" if Slurm does not give one.
std::string slurm_leaf_switch();

/// Returns whether standard error reaches a terminal, directly or through an mpirun on this host.
bool errors_reach_terminal();

}  // namespace gradex::topology
