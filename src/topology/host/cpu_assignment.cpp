// Assigns a host's ranks to CPUs. Consecutive ranks with the same label form a group. The method
// finds the smallest level (L2, L3, NUMA node or package) at which every group fits within one
// domain, spreads the groups over those domains, and then spreads each domain's ranks over its
// cores. If no level fits, the ranks are spread over all cores.
#include "topology/host/cpu_assignment.hpp"

#include <algorithm>

#include "core/errors.hpp"
#include "core/ranges.hpp"
#include "core/text.hpp"

namespace gradex::topology {
namespace {

using Domains = std::vector<CpuList>;

void spread(const Domains& cores, std::size_t ranks, std::vector<int>& assigned) {
  // Use further hardware threads of the cores only while there are more ranks than CPUs in use.
  std::vector<std::size_t> threads(cores.size(), 1);
  std::size_t taken = cores.size();
  for (std::size_t round = 1, before = 0; taken < ranks && taken > before; ++round) {
    before = taken;
    for (std::size_t core = 0; core < cores.size() && taken < ranks; ++core) {
      if (cores[core].size() <= round) continue;
      ++threads[core];
      ++taken;
    }
  }
  std::vector<int> usable;
  for (std::size_t core = 0; core < cores.size(); ++core) {
    std::copy_n(cores[core].begin(), threads[core], std::back_inserter(usable));
  }
  for (std::size_t rank = 0; rank < ranks; ++rank)
    assigned.push_back(usable[rank * usable.size() / ranks]);
}

/// Returns the domains of each level between a core and the whole host, smallest domains first.
std::vector<Domains> shared_levels(const Topology& topology, const CpuList& allowed) {
  const std::size_t cores = topology.domains(Level::core, allowed).size();
  std::vector<Domains> levels;
  for (const Level level : levels_in_host) {
    Domains domains = topology.domains(level, allowed);
    if (domains.size() > 1 && domains.size() < cores) levels.push_back(std::move(domains));
  }
  std::stable_sort(levels.begin(), levels.end(),
                   [](const Domains& a, const Domains& b) { return a.size() > b.size(); });
  return levels;
}

/// Packs the groups into the domains in order. Returns the number of ranks in each domain, or
/// nothing if the groups do not fit.
std::optional<std::vector<std::size_t>> pack(std::span<const std::size_t> groups,
                                             std::span<const std::size_t> capacity, bool evenly) {
  std::vector<std::size_t> taken(capacity.size());
  std::size_t domain = 0;
  for (std::size_t group = 0; group < groups.size(); ++group) {
    if (evenly) domain = std::max(domain, group * capacity.size() / groups.size());
    while (domain < capacity.size() && taken[domain] + groups[group] > capacity[domain]) ++domain;
    if (domain == capacity.size()) return std::nullopt;
    taken[domain] += groups[group];
  }
  return taken;
}

std::vector<std::size_t> group_sizes(std::span<const int> labels) {
  std::vector<std::size_t> sizes;
  for (std::size_t i = 0; i < labels.size(); ++i) {
    if (i == 0 || labels[i] != labels[i - 1]) sizes.push_back(0);
    ++sizes.back();
  }
  return sizes;
}

}  // namespace

std::vector<int> assign_cpus(const Topology& topology, const CpuList& allowed,
                             std::span<const int> labels) {
  const Domains cores = topology.domains(Level::core, allowed);
  if (cores.empty()) fail<Error>("hwloc finds none of the allowed CPUs {}", compact_list(allowed));
  const std::vector<std::size_t> groups = group_sizes(labels);
  const std::size_t per_cpu = ceil_div(labels.size(), allowed.size());

  std::vector<int> assigned;
  for (const Domains& domains : shared_levels(topology, allowed)) {
    if (groups.size() == labels.size()) break;
    std::vector<std::size_t> capacity;
    for (const CpuList& cpus : domains) {
      capacity.push_back(labels.size() <= cores.size() ? topology.domains(Level::core, cpus).size()
                                                       : cpus.size() * per_cpu);
    }
    auto taken = pack(groups, capacity, true);
    if (!taken) taken = pack(groups, capacity, false);
    if (!taken) continue;
    for (std::size_t i = 0; i < domains.size(); ++i) {
      spread(topology.domains(Level::core, domains[i]), (*taken)[i], assigned);
    }
    return assigned;
  }
  spread(cores, labels.size(), assigned);
  return assigned;
}

std::vector<int> ranks_per_domain(const Topology& topology, const CpuList& allowed, int ranks) {
  std::vector<int> sizes;
  for (const Domains& domains : shared_levels(topology, allowed)) {
    if (ranks % std::ssize(domains) == 0) sizes.push_back(ranks / static_cast<int>(domains.size()));
  }
  return sizes;
}

}  // namespace gradex::topology
