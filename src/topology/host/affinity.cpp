#include "topology/host/affinity.hpp"

#include <sched.h>

#include <map>
#include <set>

#include "core/errors.hpp"

namespace gradex::topology {
namespace {

/// Gives `rank` its own CPU, moving other ranks along an augmenting path (bipartite matching).
bool try_assign(std::size_t rank, std::span<const CpuList> allowed,
                std::map<int, std::size_t>& owner, std::set<int>& tried) {
  for (const int cpu : allowed[rank]) {
    if (owner.try_emplace(cpu, rank).second) return true;
  }
  for (const int cpu : allowed[rank]) {
    if (tried.insert(cpu).second && try_assign(owner[cpu], allowed, owner, tried)) {
      owner[cpu] = rank;
      return true;
    }
  }
  return false;
}

}  // namespace

// This asks the kernel, because loading hwloc's topology would cost library users milliseconds.
CpuList allowed_cpus() {
  constexpr int max_cpus = 16 * CPU_SETSIZE;
  std::vector<cpu_set_t> mask(max_cpus / CPU_SETSIZE);
  const std::size_t mask_bytes = mask.size() * sizeof(cpu_set_t);
  if (sched_getaffinity(0, mask_bytes, mask.data()) != 0)
    fail<Error>("cannot read the CPU binding");
  CpuList cpus;
  for (int cpu = 0; cpu < max_cpus; ++cpu) {
    if (CPU_ISSET_S(cpu, mask_bytes, mask.data())) cpus.push_back(cpu);
  }
  return cpus;
}

bool is_oversubscribed(std::span<const CpuList> allowed) {
  std::map<int, std::size_t> owner;
  for (std::size_t rank = 0; rank < allowed.size(); ++rank) {
    std::set<int> tried;
    if (!try_assign(rank, allowed, owner, tried)) return true;
  }
  return false;
}

}  // namespace gradex::topology
