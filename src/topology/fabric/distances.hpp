#pragma once

#include <memory>

#include "topology/fabric/fabric.hpp"

namespace gradex::topology {

/// Hop counts to one destination endpoint over working links, without a table of all pairs.
class Distances {
 public:
  static constexpr int unreachable = 1 << 29;

  virtual ~Distances() = default;
  virtual void set_destination(int destination) = 0;
  virtual int from(int vertex) const = 0;
};

/// For fabrics in which only switches forward. It caches one breadth-first search for each leaf.
std::unique_ptr<Distances> switched_distances(const Fabric& fabric);

/// For grids of forwarding endpoints. It sums over the dimensions and corrects for failures.
std::unique_ptr<Distances> grid_distances(const Fabric& fabric);

/// The diameter of such a grid, ignoring failures.
int intact_grid_diameter(const Fabric& fabric);

/// The hop count from `source` to every vertex, by breadth-first search.
std::vector<int> distances_from(const Fabric& fabric, int source);

/// The one switch that all of an endpoint's working cables lead to, or else the endpoint itself.
int attachment_of(const Fabric& fabric, int endpoint);

}  // namespace gradex::topology
