#include "measure/probe/probe_topology.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace gradex::measure {

ProbeTopology ProbeTopology::of_hosts(std::vector<std::string> names,
                                      std::vector<std::string> leaves) {
  ProbeTopology topology;
  topology.names_ = std::move(names);
  if (!leaves.empty() && std::find(leaves.begin(), leaves.end(), "") == leaves.end()) {
    topology.leaves_ = Groups::by_name(leaves);
    topology.leaf_names_ = std::move(leaves);
  }
  return topology;
}

ProbeTopology ProbeTopology::on_fabric(std::vector<std::string> names,
                                       const topology::Fabric& fabric, std::vector<int> endpoints,
                                       bool exact_routes) {
  std::vector<std::string> leaves;
  for (const int endpoint : endpoints) {
    const auto ports = fabric.ports(endpoint);
    const bool has_leaf = ports.size() == 1 && !fabric.is_endpoint(ports.front().peer);
    leaves.push_back(has_leaf ? fabric.name(ports.front().peer) : "");
  }
  ProbeTopology topology = of_hosts(std::move(names), std::move(leaves));
  topology.router_.emplace(fabric);
  topology.endpoints_ = std::move(endpoints);
  topology.exact_routes_ = exact_routes;
  return topology;
}

ProbeTopology ProbeTopology::of_ranks(int ranks, std::vector<Groups> domains) {
  ProbeTopology topology;
  for (int rank = 0; rank < ranks; ++rank) topology.names_.push_back(fmt::format("rank {}", rank));
  topology.of_ranks_ = true;
  topology.domains_ = std::move(domains);
  return topology;
}

bool ProbeTopology::crosses_leaves(Flow flow) const {
  return leaves_ && leaves_->group_of(flow.from) != leaves_->group_of(flow.to);
}

int ProbeTopology::distance(Flow flow) const {
  if (router_) return router_->hops(endpoints_[flow.from], endpoints_[flow.to]);
  const auto separates = [&](const Groups& level) {
    return level.group_of(flow.from) != level.group_of(flow.to);
  };
  return crosses_leaves(flow)
             ? 1
             : static_cast<int>(std::count_if(domains_.begin(), domains_.end(), separates));
}

std::vector<int> ProbeTopology::unavoidable_links(Flow flow) const {
  std::vector<int> links;
  if (!router_) return links;
  const topology::Routing routing =
      exact_routes_ ? topology::Routing::single : topology::Routing::spread;
  for (const topology::LinkShare& used :
       router_->route(endpoints_[flow.from], endpoints_[flow.to], routing)) {
    if (used.share > 0.999) links.push_back(used.link);
  }
  return links;
}

std::vector<int> ProbeTopology::resources(Flow flow) const {
  if (exact_routes_) return unavoidable_links(flow);
  // The switch's choice of uplink is unknown, so a leaf sends one flow and receives one at a time.
  if (crosses_leaves(flow))
    return {2 * leaves_->group_of(flow.from), 2 * leaves_->group_of(flow.to) + 1};
  std::vector<int> links;
  if (!router_ || leaves_) return links;
  for (const topology::LinkShare& used :
       router_->route(endpoints_[flow.from], endpoints_[flow.to], topology::Routing::single))
    links.push_back(used.link);
  return links;
}

}  // namespace gradex::measure
