// HammingMesh (Hoefler et al., arXiv:2209.01346): boards that are small meshes, on a grid whose
// every row and column of accelerators is joined by switches.

#include "topology/fabric/catalogue.hpp"
#include "topology/fabric/kinds/switch_tree.hpp"

namespace gradex::topology {
namespace {

Extents rows_by_columns(FabricSpec& spec, std::string_view key) {
  Extents extents = spec.extents(key);
  if (extents.size() != 2) fail("{} needs rows and columns; write it like {}=2x2", key, key);
  return extents;
}

Wiring wire_hxmesh(FabricSpec& spec) {
  const Extents board = rows_by_columns(spec, "board");
  Extents extents = rows_by_columns(spec, "grid");
  for (int i = 0; i < 2; ++i) {
    // Clamped only so that add_grid can refuse it without an overflow.
    extents[i] = static_cast<int>(std::min(1LL * extents[i] * board[i], max_endpoints + 1LL));
  }
  Wiring wiring;
  wiring.add_grid(extents, board, "board");
  join_board_lines(wiring, board, radix_of(spec));
  return wiring;
}

}  // namespace

FabricKind hxmesh_kind() {
  return {"hxmesh", {"board", "grid", "radix"}, "hxmesh:board=2x2,grid=16x16", wire_hxmesh};
}

}  // namespace gradex::topology
