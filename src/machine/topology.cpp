#include "machine/topology.hpp"

#include <hwloc.h>

#include <algorithm>

#include "core/errors.hpp"
#include "core/text.hpp"

namespace gradex {
namespace {

/// The allowed CPUs of each core that has any, in the machine's order.
std::vector<CpuList> cores_within(hwloc_topology_t topology, const CpuList& allowed) {
  std::vector<CpuList> cores;
  hwloc_obj_t last_core = nullptr;
  hwloc_obj_t cpu = nullptr;
  while ((cpu = hwloc_get_next_obj_by_type(topology, HWLOC_OBJ_PU, cpu))) {
    const auto index = static_cast<int>(cpu->os_index);
    if (!std::binary_search(allowed.begin(), allowed.end(), index)) continue;
    hwloc_obj_t core = hwloc_get_ancestor_obj_by_type(topology, HWLOC_OBJ_CORE, cpu);
    if (!core || core != last_core) cores.emplace_back();
    cores.back().push_back(index);
    last_core = core;
  }
  return cores;
}

}  // namespace

Topology::Topology() {
  hwloc_topology_t topology = nullptr;
  if (hwloc_topology_init(&topology) != 0) fail<Error>("hwloc cannot start");
  handle_.reset(topology, hwloc_topology_destroy);
}

Topology Topology::local() {
  Topology topology;
  if (hwloc_topology_load(topology.handle_.get()) != 0) fail<Error>("hwloc cannot read this host");
  return topology;
}

std::string Topology::cpu_model() const {
  hwloc_obj_t package = hwloc_get_obj_by_type(handle_.get(), HWLOC_OBJ_PACKAGE, 0);
  const char* model = package ? hwloc_obj_get_info_by_name(package, "CPUModel") : nullptr;
  return model ? std::string{trim(model)} : "unknown CPU";
}

std::size_t Topology::largest_cache_bytes() const {
  std::size_t largest = 0;
  hwloc_obj_t object = hwloc_get_obj_by_type(handle_.get(), HWLOC_OBJ_PU, 0);
  for (; object; object = object->parent) {
    if (hwloc_obj_type_is_cache(object->type) != 0) largest = object->attr->cache.size;
  }
  return largest;
}

CpuList Topology::spread(const CpuList& allowed, int ranks) const {
  const std::vector<CpuList> cores = cores_within(handle_.get(), allowed);
  if (cores.empty()) fail<Error>("hwloc knows none of the allowed CPUs {}", compact_list(allowed));

  // Take a further hardware thread of each core only while CPUs are short.
  const auto wanted = std::min<std::size_t>(ranks, allowed.size());
  std::vector<std::size_t> threads(cores.size(), 1);
  std::size_t taken = cores.size();
  for (std::size_t round = 1; round < wanted; ++round) {
    for (std::size_t core = 0; core < cores.size() && taken < wanted; ++core) {
      if (cores[core].size() <= round) continue;
      ++threads[core];
      ++taken;
    }
  }
  CpuList usable;
  for (std::size_t core = 0; core < cores.size(); ++core) {
    std::copy_n(cores[core].begin(), threads[core], std::back_inserter(usable));
  }
  CpuList cpus(ranks);
  for (int rank = 0; rank < ranks; ++rank) cpus[rank] = usable[rank * usable.size() / ranks];
  return cpus;
}

bool Topology::bind(const CpuList& cpus) const {
  const std::unique_ptr<hwloc_bitmap_s, decltype(&hwloc_bitmap_free)> set{hwloc_bitmap_alloc(),
                                                                          hwloc_bitmap_free};
  for (const int cpu : cpus) hwloc_bitmap_set(set.get(), cpu);
  return hwloc_set_cpubind(handle_.get(), set.get(), HWLOC_CPUBIND_THREAD) == 0;
}

}  // namespace gradex
