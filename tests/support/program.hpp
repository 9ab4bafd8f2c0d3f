#pragma once

#include <string>

#include "support/output.hpp"
#include "support/process.hpp"

namespace gradex::test {

/// Runs the built program as one process. `arguments` go through the shell.
Outcome gradex(const std::string& arguments);

/// The shell command that runs the program on `ranks` ranks. `prefix` goes before the program, as
/// `env` or `taskset` would.
std::string launch_command(int ranks, const std::string& arguments, const std::string& prefix = "");

inline Outcome launch(int ranks, const std::string& arguments, const std::string& prefix = "") {
  return shell(launch_command(ranks, arguments, prefix));
}

/// Whether the program was built with Open MPI.
bool has_open_mpi();

/// A prefix that injects one of the faults in faults.cpp.
std::string with_fault(const std::string& fault);

}  // namespace gradex::test
