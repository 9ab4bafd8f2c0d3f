#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/groups.hpp"
#include "fabric/routing.hpp"

namespace gradex {

/// Traffic in one direction between two ends.
struct Flow {
  int from;
  int to;

  Flow reversed() const { return {to, from}; }
};

/// What is known of the paths between the ends that a probe measures: hosts, or one host's ranks.
class Terrain {
 public:
  /// `leaves` names each host's leaf switch, or is empty.
  static Terrain of_hosts(std::vector<std::string> names, std::vector<std::string> leaves);
  /// With `exact_routes`, traffic takes the fabric's single paths. Otherwise it may take any
  /// shortest one. The fabric must stay where it is.
  static Terrain on_fabric(std::vector<std::string> names, const Fabric& fabric,
                           std::vector<int> endpoints, bool exact_routes);
  /// `domains` are the ranks' caches, NUMA nodes and the like.
  static Terrain of_ranks(int ranks, std::vector<Groups> domains);

  int ends() const { return static_cast<int>(names_.size()); }
  bool is_of_ranks() const { return of_ranks_; }
  const std::string& name(int end) const { return names_[end]; }
  const std::optional<Groups>& leaves() const { return leaves_; }
  const std::string& leaf_name(int leaf) const {
    return leaf_names_[leaves_->members(leaf).front()];
  }
  const Fabric* fabric() const { return router_ ? &router_->fabric() : nullptr; }
  int endpoint(int end) const { return endpoints_[end]; }

  bool crosses_leaves(Flow flow) const;
  /// Larger for ends that are further apart; 0 where nothing is known.
  int distance(Flow flow) const;
  /// The fabric's links that the flow cannot avoid.
  std::vector<int> certain_links(Flow flow) const;
  /// Numbers for what the flow may take up besides its ends: links, or else leaves' uplinks.
  std::vector<int> resources(Flow flow) const;

 private:
  void set_leaves(std::vector<std::string> names);

  std::vector<std::string> names_;
  std::vector<std::string> leaf_names_;  ///< By end.
  std::optional<Groups> leaves_;
  mutable std::optional<Router> router_;
  std::vector<int> endpoints_;
  bool exact_routes_ = false;
  bool of_ranks_ = false;
  std::vector<Groups> domains_;
};

}  // namespace gradex
