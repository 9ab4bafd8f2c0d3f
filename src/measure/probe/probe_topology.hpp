#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/groups.hpp"
#include "topology/fabric/routing.hpp"

namespace gradex::measure {

/// Traffic in one direction between two ends.
struct Flow {
  int from;
  int to;

  Flow reversed() const { return {to, from}; }
};

/// What a probe knows of the paths between its ends. An end is a host, or on a single host a rank.
class ProbeTopology {
 public:
  /// `leaves` names each host's leaf switch, or is empty.
  static ProbeTopology of_hosts(std::vector<std::string> names, std::vector<std::string> leaves);
  /// With `exact_routes`, traffic follows the fabric's single-path routes. Otherwise it may take
  /// any shortest path. The fabric must outlive the result.
  static ProbeTopology on_fabric(std::vector<std::string> names, const topology::Fabric& fabric,
                                 std::vector<int> endpoints, bool exact_routes);
  /// `domains` groups the ranks at each locality level, such as caches and NUMA nodes.
  static ProbeTopology of_ranks(int ranks, std::vector<Groups> domains);

  int ends() const { return static_cast<int>(names_.size()); }
  bool is_of_ranks() const { return of_ranks_; }
  const std::string& name(int end) const { return names_[end]; }
  const std::optional<Groups>& leaves() const { return leaves_; }
  const std::string& leaf_name(int leaf) const {
    return leaf_names_[leaves_->members(leaf).front()];
  }
  const topology::Fabric* fabric() const { return router_ ? &router_->fabric() : nullptr; }
  int endpoint(int end) const { return endpoints_[end]; }

  bool crosses_leaves(Flow flow) const;
  /// Returns a number that grows with the distance between the ends, or 0 if that is unknown.
  int distance(Flow flow) const;
  /// Returns the fabric's links that the flow crosses on every route that it may take.
  std::vector<int> unavoidable_links(Flow flow) const;
  /// Returns IDs for the links that the flow may use, or else for the uplinks of its leaves.
  std::vector<int> resources(Flow flow) const;

 private:
  std::vector<std::string> names_;
  std::vector<std::string> leaf_names_;  ///< Indexed by end.
  std::optional<Groups> leaves_;
  mutable std::optional<topology::Router> router_;
  std::vector<int> endpoints_;
  bool exact_routes_ = false;
  bool of_ranks_ = false;
  std::vector<Groups> domains_;
};

}  // namespace gradex::measure
