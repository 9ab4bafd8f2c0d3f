#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/topology_hints.hpp"
#include "fabric/mapping.hpp"

namespace gradex {

struct MappingChoice {
  Mapping mapping = Mapping::aware;
  std::uint64_t seed = 1;
};

/// Which process becomes which rank, and where on the fabric that rank stands.
struct Arrangement {
  /// Whether the hosts are the fabric's own endpoints. If not, the machine stands in for the
  /// fabric.
  bool on_real_endpoints = false;
  std::string unit_noun;

  // By rank.
  std::vector<int> process;
  std::vector<int> endpoint;
  std::vector<int> unit;
  std::vector<int> party;  ///< Labels for seating: the same whatever the mapping.

  TopologyHints hints;
};

/// The groups and the grid that a fabric gives ranks on these `endpoints`, which lie in these
/// `units` (leaves, boards or tiles). Where ranks share nodes, the nodes are the better groups.
TopologyHints fabric_hints(const Fabric& fabric, Mapping mapping, std::span<const int> endpoints,
                           std::span<const int> units, bool ranks_share_nodes);

/// Whether every one of `hosts` is the host of a usable endpoint. Names match up to their first
/// dot.
bool are_endpoints(const Fabric& fabric, std::span<const std::string> hosts);

/// `hosts` has an entry for each process, with close ones next to each other. Where they stand in
/// for the fabric, process r becomes rank r and `domain_sizes` shape the tiles. Refuses a number of
/// processes that does not fit.
Arrangement arrange(const Fabric& fabric, MappingChoice choice, std::span<const std::string> hosts,
                    std::span<const int> domain_sizes);

}  // namespace gradex
