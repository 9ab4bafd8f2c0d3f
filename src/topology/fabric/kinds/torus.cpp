// Rings along every dimension. Links within a tile of `board` endpoints are traces. A ring of two
// has two cables, so that every endpoint has two ports in each dimension.

#include <algorithm>

#include "topology/fabric/catalogue.hpp"

namespace gradex::topology {
namespace {

Extents tile_of(FabricSpec& spec, const Extents& extents) {
  Extents tile = spec.has("board") ? spec.extents("board") : Extents(extents.size(), 1);
  const auto divides = [](int side, int extent) { return extent % side == 0; };
  if (!std::equal(tile.begin(), tile.end(), extents.begin(), extents.end(), divides)) {
    fail("boards of {} do not tile {}; give one side for each dimension, which divides it",
         format_extents(tile), format_extents(extents));
  }
  return tile;
}

Wiring wire_torus(FabricSpec& spec) {
  const Extents extents = spec.extents(FabricSpec::shape);
  const Extents tile = tile_of(spec, extents);
  Wiring wiring{.endpoints_forward = true};
  wiring.add_grid(extents, tile, spec.has("board") ? "tile" : "endpoint");
  for (int dimension = 0; dimension < dimensions_of(extents); ++dimension) {
    const int extent = extents[dimension];
    const int stride = stride_along(extents, dimension);
    for (int here = 0; here < wiring.endpoints && extent > 1; ++here) {
      const int position = coordinate_along(extents, dimension, here);
      const int next = (position + 1) % extent;
      wiring.connect(here, here + (next - position) * stride,
                     next % tile[dimension] == 0 ? Medium::optical : Medium::trace, dimension);
    }
  }
  // Uniform traffic loads no link with more than the longest ring's share, which bounds any cut.
  const int longest = *std::max_element(extents.begin(), extents.end());
  if (longest % 2 == 0) wiring.min_bisection = 2.0 * wiring.endpoints / longest;
  return wiring;
}

}  // namespace

FabricKind torus_kind() { return {"torus", {"shape", "board"}, "torus:32x32", wire_torus}; }

}  // namespace gradex::topology
