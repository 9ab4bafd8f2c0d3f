#pragma once

#include <optional>
#include <string>

namespace gradex {

/// This process's place among those that a launcher started, by the launcher's own account.
struct Launch {
  int task;
  int tasks;
  std::string variable;  ///< Where `tasks` was read.
};

std::optional<Launch> current_launch();

/// The path of switches down to this host's leaf, from Slurm; empty where it does not say.
std::string slurm_leaf_switch();

/// Whether standard error ends up on a terminal, also by way of an mpirun on this host.
bool errors_reach_terminal();

}  // namespace gradex
