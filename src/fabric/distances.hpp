#pragma once

#include <memory>

#include "fabric/fabric.hpp"

namespace gradex {

/// Links on a shortest working route to one endpoint, without a table of all pairs.
class Distances {
 public:
  static constexpr int unreachable = 1 << 29;

  virtual ~Distances() = default;
  virtual void aim_at(int destination) = 0;
  virtual int from(int node) const = 0;
};

/// For fabrics where only switches forward: one search for each leaf, kept while memory allows.
std::unique_ptr<Distances> switched_distances(const Fabric& fabric);

/// For grids of forwarding endpoints: a sum over the dimensions, corrected near failures.
std::unique_ptr<Distances> grid_distances(const Fabric& fabric);

/// Of such a grid, as if nothing had failed.
int intact_grid_diameter(const Fabric& fabric);

/// From `source` to every node by breadth-first search.
std::vector<int> distances_from(const Fabric& fabric, int source);

/// The one switch that all of an endpoint's working cables lead to, or else the endpoint itself.
int anchor_of(const Fabric& fabric, int endpoint);

}  // namespace gradex
