#include "comm/runtime/binding.hpp"

#include <algorithm>

#include "topology/host/cpu_assignment.hpp"

namespace gradex::comm {

void bind_ranks(const World& world, const topology::Topology& topology,
                std::span<const int> cpu_group) {
  const std::vector<topology::CpuList> everyone = world.gather_cpus();
  const topology::CpuList& mine = everyone[world.rank()];
  std::vector<int> sharers;
  int before_me = 0;
  for (const int rank : world.machines().own_group(world.rank())) {
    const topology::CpuList& theirs = everyone[rank];
    if (theirs == mine) {
      sharers.push_back(cpu_group.empty() ? rank : cpu_group[rank]);
      before_me += rank < world.rank() ? 1 : 0;
    } else if (std::find_first_of(mine.begin(), mine.end(), theirs.begin(), theirs.end()) !=
               mine.end()) {
      return;  // Partly overlapping masks are taken as deliberate.
    }
  }
  // A failure to bind is ignored, since the run record reports the actual affinity.
  if (sharers.size() > 1)
    topology.bind({topology::assign_cpus(topology, mine, sharers)[before_me]});
}

}  // namespace gradex::comm
