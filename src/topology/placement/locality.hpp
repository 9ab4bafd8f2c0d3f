#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>

#include "core/groups.hpp"
#include "topology/host/topology.hpp"

namespace gradex::topology {

/// Where one rank runs.
struct RankLocation {
  std::string host;
  std::string leaf_switch;  ///< Empty if it is unknown.
  /// The domain at each level, or -1 if the rank's CPUs span several or the host lacks the level.
  std::array<int, levels_in_host.size()> domain{};

  static RankLocation of(const Topology& topology, std::string host, const CpuList& cpus);

  std::string encode() const;
  static RankLocation decode(const std::string& text);
};

/// The ranks grouped by domain, for each level at which every rank's domain is known.
using Locality = std::map<Level, Groups>;
Locality locality_of(std::span<const RankLocation> locations);

/// Returns the finest level at which each of `units` lies within a single domain.
std::optional<Level> level_holding(const Locality& locality, const Groups& units);

/// Returns a sentence such as "Each board lies within one L3 cache."
std::string describe_fit(const Locality& locality, const Groups& units, std::string_view noun);

}  // namespace gradex::topology
