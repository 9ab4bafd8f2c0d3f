#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/text_file.hpp"
#include "topology/fabric/fabric.hpp"
#include "topology/fabric/spec.hpp"

namespace gradex::topology {

/// A family of fabrics. Each has a file in kinds/ and a row in catalogue.cpp.
struct FabricKind {
  std::string name;
  std::vector<std::string> keys;  ///< Its own settings, `FabricSpec::shape` first if it has one.
  std::string example;
  Wiring (*wire)(FabricSpec&);
};

std::span<const FabricKind> fabric_kinds();

/// The fabric in a Slurm topology.conf or topology.yaml, or in an ibnetdiscover or iblinkinfo dump,
/// told apart by their contents.
Fabric import_fabric(const TextFile& file, std::string_view settings = {});

}  // namespace gradex::topology
