#include "topology/host/launcher.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <array>
#include <filesystem>
#include <sstream>

#include "core/text.hpp"
#include "topology/host/host.hpp"

namespace gradex::topology {
namespace {

int parent_of(int process) {
  const std::string status = first_line_of(fmt::format("/proc/{}/stat", process));
  std::istringstream after_name{status.substr(status.rfind(')') + 1)};
  char state = 0;
  int parent = 0;
  after_name >> state >> parent;
  return parent;
}

bool is_launcher(int process) {
  const std::string name = first_line_of(fmt::format("/proc/{}/comm", process));
  return name.starts_with("mpirun") || name.starts_with("mpiexec") || name == "orterun" ||
         name == "prterun" || name == "prte";
}

}  // namespace

std::optional<Launch> current_launch() {
  // mpirun's variables come first, because under mpirun Slurm's describe its daemons, not ranks.
  constexpr std::array<std::pair<const char*, const char*>, 3> variables{
      {{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
       {"PMI_RANK", "PMI_SIZE"},
       {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"}}};
  for (const auto& [task_name, tasks_name] : variables) {
    if (const auto tasks = environment(tasks_name)) {
      return Launch{std::atoi(environment(task_name).value_or("0").c_str()),
                    std::atoi(tasks->c_str()), tasks_name};
    }
  }
  return std::nullopt;
}

std::string slurm_leaf_switch() {
  // The address looks like "top.leaf.host", and its pattern like "switch.switch.node". The pattern
  // gives the number of parts, because a host name may itself contain dots.
  const auto address = split(environment("SLURM_TOPOLOGY_ADDR").value_or(""), '.');
  const auto pattern = environment("SLURM_TOPOLOGY_ADDR_PATTERN");
  const std::size_t parts =
      pattern ? std::min(split(*pattern, '.').size(), address.size()) : address.size();
  return fmt::format("{}", fmt::join(std::span{address}.first(parts - 1), "."));
}

bool errors_reach_terminal() {
  if (isatty(STDERR_FILENO) != 0) return true;
  for (int process = getppid(); process > 1; process = parent_of(process)) {
    if (!is_launcher(process)) continue;
    std::error_code unreadable;
    const std::string target =
        std::filesystem::read_symlink(fmt::format("/proc/{}/fd/2", process), unreadable);
    return target.starts_with("/dev/pts/") || target.starts_with("/dev/tty");
  }
  return false;
}

}  // namespace gradex::topology
