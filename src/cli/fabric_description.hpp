#pragma once

#include "fabric/parts.hpp"
#include "fabric/routing.hpp"
#include "results/topology_records.hpp"

namespace gradex {

/// What `gradex fabric` will print, gathered before any of it is.
struct FabricFindings {
  std::vector<Record> records;
  std::string text;
};

/// Its parts, measures and cost.
FabricFindings describe_fabric(const Fabric& fabric, const Prices& prices);
/// `ends` are like "e0,e5".
void add_route(FabricFindings& findings, const Fabric& fabric, std::string_view ends,
               Routing routing);

}  // namespace gradex
