#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "topology/fabric/routing.hpp"

namespace gradex::predict {

/// The routes of a known set of flows. Links that all of them load alike count as one resource,
/// which makes a route spread over a large fat tree as short as a single path.
class Routes {
 public:
  struct Use {
    int resource;
    float seconds_per_byte;
  };

  /// `pairs` holds results of `key`, in any order. Throws Unsupported if the routes are too large.
  Routes(const topology::Fabric& fabric, topology::Routing routing,
         std::vector<std::uint64_t> pairs);
  static std::uint64_t key(int source, int destination) {
    return static_cast<std::uint64_t>(destination) << 32 | source;
  }

  int find(int source, int destination) const;
  std::span<const Use> uses(int route) const {
    return {uses_.data() + first_[route], uses_.data() + first_[route + 1]};
  }
  double latency(int route) const { return latency_[route]; }
  /// Each link's resource, which is numbered after one of the links that were merged into it.
  std::span<const int> resource_of_link() const { return resource_of_link_; }

 private:
  std::vector<std::uint64_t> pairs_;
  std::vector<std::size_t> first_{0};
  std::vector<Use> uses_;
  std::vector<double> latency_;
  std::vector<int> resource_of_link_;
};

}  // namespace gradex::predict
