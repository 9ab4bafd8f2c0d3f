#pragma once

#include "records/topology_records.hpp"
#include "topology/fabric/parts.hpp"
#include "topology/fabric/routing.hpp"

namespace gradex {

/// The output of `gradex fabric`, collected first so that an error prints none of it.
struct FabricReport {
  std::vector<Record> records;
  std::string text;
};

/// Reports the fabric's parts, diameter, bisection bandwidth and cost.
FabricReport describe_fabric(const Fabric& fabric, const Prices& prices);
/// `ends` names two endpoints, like "e0,e5".
void add_route(FabricReport& findings, const Fabric& fabric, std::string_view ends,
               Routing routing);

}  // namespace gradex
