#pragma once

#include <array>

#include "topology/fabric/fabric.hpp"
#include "topology/fabric/spec.hpp"

namespace gradex::topology {

inline constexpr std::array failure_keys{"fail-link",         "fail-board",         "fail-node",
                                         "fail-random-links", "fail-random-boards", "seed"};

/// Applies the failures in the spec, then checks that the fabric is still connected.
void apply_failures(Fabric& fabric, FabricSpec& spec);

/// Returns a copy in which `count` links have failed, chosen as by `fail-random-links`. Returns
/// nothing if the fabric already has random link failures, or has too few redundant links. May
/// throw FabricPartitioned.
std::optional<Fabric> with_failed_links(const Fabric& fabric, int count);

/// Refuses a fabric with no usable endpoint, or with two that no route joins.
void check_connected(const Fabric& fabric);

}  // namespace gradex::topology
