#include "runtime/binding.hpp"

#include <algorithm>

namespace gradex {

void bind_ranks(const World& world, const Topology& topology) {
  const std::vector<CpuList> everyone = world.gather_cpus();
  const CpuList& mine = everyone[world.rank()];
  int sharers = 0;
  int before_me = 0;
  for (const int rank : world.machines().fellows(world.rank())) {
    const CpuList& theirs = everyone[rank];
    if (theirs == mine) {
      ++sharers;
      before_me += rank < world.rank() ? 1 : 0;
    } else if (std::find_first_of(mine.begin(), mine.end(), theirs.begin(), theirs.end()) !=
               mine.end()) {
      return;  // Partly shared CPUs are somebody's plan.
    }
  }
  // A refusal is no failure: the run record gives the binding as it is read back.
  if (sharers > 1) topology.bind({topology.spread(mine, sharers)[before_me]});
}

}  // namespace gradex
