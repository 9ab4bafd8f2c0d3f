#include "support/program.hpp"

namespace gradex::test {

Outcome gradex(const std::string& arguments) { return shell("'" GRADEX_PROGRAM "' " + arguments); }

std::string launch_command(int ranks, const std::string& arguments, const std::string& prefix) {
  return "env MPIEXEC='" GRADEX_MPIEXEC "' '" GRADEX_SOURCE_DIR "/scripts/launch' -n " +
         std::to_string(ranks) + " " + prefix + " '" GRADEX_PROGRAM "' " + arguments;
}

bool has_open_mpi() {
  return shell("'" GRADEX_MPIEXEC "' --version").out.find("HYDRA") == std::string::npos;
}

std::string with_fault(const std::string& fault) {
  return "env LD_PRELOAD='" GRADEX_FAULTS "' GRADEX_FAULT='" + fault + "'";
}

}  // namespace gradex::test
