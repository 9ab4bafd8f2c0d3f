#pragma once

#include <array>

#include "fabric/fabric.hpp"
#include "fabric/spec.hpp"

namespace gradex {

inline constexpr std::array failure_keys{"fail-link",         "fail-board",         "fail-node",
                                         "fail-random-links", "fail-random-boards", "seed"};

/// Fails what the spec's `failure_keys` name, then checks what is left.
void apply_failures(Fabric& fabric, FabricSpec& spec);

/// A copy in which `count` links have failed, drawn as `fail-random-links` would draw them. Nothing
/// if it has random link failures already, or too few links have a spare. May throw CutApart.
std::optional<Fabric> with_failed_links(const Fabric& fabric, int count);

/// Refuses a fabric with no usable endpoint, or with two that no route joins.
void check_connected(const Fabric& fabric);

}  // namespace gradex
