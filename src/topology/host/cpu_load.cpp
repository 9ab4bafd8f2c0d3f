#include "topology/host/cpu_load.hpp"

#include <algorithm>
#include <fstream>
#include <sstream>

namespace gradex::topology {

CpuTicks CpuTicks::now(const CpuList& cpus) {
  // The columns are user, nice, system, idle, iowait, irq, softirq and steal.
  constexpr int columns = 8;
  CpuTicks ticks;
  std::ifstream stat{"/proc/stat"};
  for (std::string line; std::getline(stat, line) && line.starts_with("cpu");) {
    std::istringstream fields{line.substr(3)};
    int cpu = 0;
    if (line[3] == ' ' || !(fields >> cpu) || !std::binary_search(cpus.begin(), cpus.end(), cpu))
      continue;
    double count = 0;
    for (int column = 0; column < columns && fields >> count; ++column) {
      ticks.total += count;
      if (column != 3 && column != 4) ticks.busy += count;
    }
  }
  return ticks;
}

}  // namespace gradex::topology
