#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/names.hpp"
#include "machine/affinity.hpp"

struct hwloc_topology;

namespace gradex {

/// The kinds of locality domain, roughly from the smallest. A Topology knows those below `host`.
enum class Level { core, l2, l3, numa, package, host, leaf_switch };
inline constexpr EnumNames<Level, 7> level_names{
    "level", {"core", "l2", "l3", "numa", "package", "host", "switch"}};
inline constexpr EnumNames<Level, 7> level_nouns{
    "level", {"core", "L2 cache", "L3 cache", "NUMA node", "package", "host", "leaf switch"}};
inline constexpr std::array levels_in_host{Level::core, Level::l2, Level::l3, Level::numa,
                                           Level::package};

/// One host's packages, caches and cores, as hwloc sees them.
class Topology {
 public:
  static Topology local();

  /// Another machine, from hwloc's XML (versions 1 to 3) or synthetic notation. `source` is a file
  /// holding either, or the notation itself, such as "package:2 l3:4 core:8 pu:2".
  static Topology described_by(const std::string& source);

  std::string cpu_model() const;
  std::size_t largest_cache_bytes() const;
  /// As an XML file records it; may be empty.
  std::string recorded_host_name() const;

  CpuList cpus() const;
  /// Those that are offline, or outside the cgroup in which the machine was read.
  int withheld_cpus() const;

  /// The CPUs of `allowed` by domain, in the machine's order. Empty where it lacks that level.
  std::vector<CpuList> domains(Level level, const CpuList& allowed) const;

  /// hwloc's logical index of the one domain that holds all of `cpus`, if there is one.
  std::optional<int> domain_of(Level level, const CpuList& cpus) const;

  /// Binds the calling thread. Returns false where the system refuses.
  bool bind(const CpuList& cpus) const;

 private:
  struct Cpu {
    int os_index;
    std::array<int, levels_in_host.size()> domain;  ///< By level; -1 for none.
  };

  Topology();
  bool load();

  std::shared_ptr<hwloc_topology> handle_;
  std::vector<Cpu> cpus_;  ///< In the machine's order.
};

}  // namespace gradex
