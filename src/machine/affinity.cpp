#include "machine/affinity.hpp"

#include <sched.h>

#include <map>
#include <set>

#include "core/errors.hpp"

namespace gradex {
namespace {

/// Gives `rank` its own CPU, moving other ranks along an augmenting path (bipartite matching).
bool seat(std::size_t rank, std::span<const CpuList> allowed, std::map<int, std::size_t>& seated,
          std::set<int>& tried) {
  for (const int cpu : allowed[rank]) {
    if (seated.try_emplace(cpu, rank).second) return true;
  }
  for (const int cpu : allowed[rank]) {
    if (tried.insert(cpu).second && seat(seated[cpu], allowed, seated, tried)) {
      seated[cpu] = rank;
      return true;
    }
  }
  return false;
}

}  // namespace

// This asks the kernel, because loading hwloc's topology would cost library users milliseconds.
CpuList allowed_cpus() {
  constexpr int most_cpus = 16 * CPU_SETSIZE;
  std::vector<cpu_set_t> mask(most_cpus / CPU_SETSIZE);
  const std::size_t mask_bytes = mask.size() * sizeof(cpu_set_t);
  if (sched_getaffinity(0, mask_bytes, mask.data()) != 0)
    fail<Error>("cannot read the CPU binding");
  CpuList cpus;
  for (int cpu = 0; cpu < most_cpus; ++cpu) {
    if (CPU_ISSET_S(cpu, mask_bytes, mask.data())) cpus.push_back(cpu);
  }
  return cpus;
}

bool must_take_turns(std::span<const CpuList> allowed) {
  std::map<int, std::size_t> seated;
  for (std::size_t rank = 0; rank < allowed.size(); ++rank) {
    std::set<int> tried;
    if (!seat(rank, allowed, seated, tried)) return true;
  }
  return false;
}

}  // namespace gradex
