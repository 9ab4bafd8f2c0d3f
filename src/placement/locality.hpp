#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/groups.hpp"
#include "machine/topology.hpp"

namespace gradex {

/// Where one rank runs.
struct Site {
  std::string host;
  std::string leaf_switch;  ///< Empty where unknown.
  /// By level; -1 where the rank's CPUs span several domains or the host has none.
  std::array<int, levels_in_host.size()> domain{};

  static Site of(const Topology& topology, std::string host, const CpuList& cpus);

  /// For sending to other ranks.
  std::string encode() const;
  static Site decode(const std::string& text);
};

/// The ranks in each domain, for every level at which all of `sites` are known.
using Locality = std::map<Level, Groups>;
Locality locality_of(std::span<const Site> sites);

/// The level with the most domains of which each of `units` needs only one.
std::optional<Level> level_holding(const Locality& locality, const Groups& units);

/// "Each board lies within one L3 cache."
std::string describe_fit(const Locality& locality, const Groups& units, std::string_view noun);

}  // namespace gradex
