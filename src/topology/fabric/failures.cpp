#include "topology/fabric/failures.hpp"

#include <algorithm>
#include <set>

#include "core/random.hpp"
#include "core/text.hpp"

namespace gradex::topology {
namespace {

void fail_vertices(Fabric& fabric, const std::vector<int>& vertices) {
  std::vector<int> cables;
  for (const int vertex : vertices) {
    for (const auto& port : fabric.ports(vertex)) cables.push_back(port.link / 2);
  }
  fabric.fail_cables(cables);
}

const Extents& board_grid(const Fabric& fabric) {
  if (fabric.units().grid.empty()) fail("this fabric has no boards; use fail-node or fail-link");
  return fabric.units().grid;
}

/// Finds a board by its row-major number, or by its coordinates, such as "2x3".
int find_board(const Fabric& fabric, std::string_view text) {
  const Extents& grid = board_grid(fabric);
  if (lower(text).find('x') == std::string::npos) return parse_int(text, 0, cells_in(grid) - 1);
  const Extents place = parse_extents(text, 0);
  if (!std::equal(place.begin(), place.end(), grid.begin(), grid.end(), std::less{})) {
    fail("{} is outside the {} boards; count each coordinate from 0", text, format_extents(grid));
  }
  int board = 0;
  for (int i = 0; i < dimensions_of(grid); ++i) board = board * grid[i] + place[i];
  return board;
}

void fail_boards(Fabric& fabric, std::vector<int> boards) {
  std::sort(boards.begin(), boards.end());
  std::vector<int> endpoints;
  for (int endpoint = 0; endpoint < fabric.endpoints(); ++endpoint) {
    const int board = fabric.units().of_endpoint[endpoint];
    if (std::binary_search(boards.begin(), boards.end(), board)) endpoints.push_back(endpoint);
  }
  fail_vertices(fabric, endpoints);
}

std::vector<int> working_boards(const Fabric& fabric) {
  std::set<int> boards;
  for (const int endpoint : fabric.usable_endpoints())
    boards.insert(fabric.units().of_endpoint[endpoint]);
  return {boards.begin(), boards.end()};
}

/// The working cables, except board traces and any cable that is a vertex's only one.
std::vector<int> redundant_cables(const Fabric& fabric) {
  std::vector<int> found;
  for (int index = 0; index < std::ssize(fabric.cables()); ++index) {
    const Cable& cable = fabric.cables()[index];
    if (!cable.failed && cable.medium != Medium::trace && fabric.ports(cable.a).size() > 1 &&
        fabric.ports(cable.b).size() > 1) {
      found.push_back(index);
    }
  }
  return found;
}

std::vector<int> drawn(std::vector<int> pool, FabricSpec& spec, std::string_view key,
                       Random& random) {
  const int count = spec.integer(key, 0, static_cast<int>(pool.size()));
  random.shuffle(pool);
  pool.resize(count);
  return pool;
}

/// Marks with `start` the vertices that traffic from that forwarding vertex can reach, and counts
/// the endpoints among them.
int flood(const Fabric& fabric, int start, std::vector<int>& reached_from) {
  int endpoints = 0;
  std::vector<int> stack{start};
  reached_from[start] = start;
  while (!stack.empty()) {
    const int vertex = stack.back();
    stack.pop_back();
    if (fabric.is_endpoint(vertex)) ++endpoints;
    if (!fabric.forwards(vertex)) continue;
    for (const auto& port : fabric.ports(vertex)) {
      if (std::exchange(reached_from[port.peer], start) != start) stack.push_back(port.peer);
    }
  }
  return endpoints;
}

}  // namespace

void apply_failures(Fabric& fabric, FabricSpec& spec) {
  // Links fail one at a time, so that naming a pair again fails its next parallel cable.
  for (const auto& text : spec.all("fail-link")) {
    fabric.fail_cables(
        std::array{with_context("fail-link", [&] { return fabric.find_cable(text); })});
  }
  const auto find_all = [&](const char* key, const auto& find) {
    std::vector<int> found;
    for (const auto& text : spec.all(key))
      found.push_back(with_context(key, [&] { return find(text); }));
    return found;
  };
  fail_boards(fabric,
              find_all("fail-board", [&](const auto& text) { return find_board(fabric, text); }));
  fail_vertices(fabric,
                find_all("fail-node", [&](const auto& text) { return fabric.find_vertex(text); }));

  Random random(fabric.origin().failure_seed);
  if (spec.has("fail-random-boards")) {
    with_context("fail-random-boards", [&] { board_grid(fabric); });
    fail_boards(fabric, drawn(working_boards(fabric), spec, "fail-random-boards", random));
  }
  if (spec.has("fail-random-links")) {
    fabric.fail_cables(drawn(redundant_cables(fabric), spec, "fail-random-links", random));
  }
  check_connected(fabric);
}

std::optional<Fabric> with_failed_links(const Fabric& fabric, int count) {
  std::vector<int> cables = redundant_cables(fabric);
  if (fabric.origin().has_random_link_failures || count > std::ssize(cables)) return std::nullopt;
  Random(fabric.origin().failure_seed).shuffle(cables);
  Fabric damaged = fabric;
  damaged.fail_cables(std::span{cables}.first(count));
  check_connected(damaged);
  return damaged;
}

void check_connected(const Fabric& fabric) {
  const auto usable = fabric.usable_endpoints();
  if (usable.empty())
    fail<FabricPartitioned>("the failures leave no endpoint connected; fail fewer parts");
  const int first = usable.front();

  // A host may be on several networks and does not join them, so one must reach all endpoints.
  std::vector<int> reached_from(fabric.vertices(), -1);
  int start = first;
  if (usable.size() == 1) return;
  for (const auto& port : fabric.ports(first)) {
    if (!fabric.forwards(port.peer) || reached_from[port.peer] >= 0) continue;
    start = port.peer;
    if (flood(fabric, start, reached_from) == std::ssize(usable)) return;
  }
  const int stranded = *std::find_if(usable.begin() + 1, usable.end(),
                                     [&](int endpoint) { return reached_from[endpoint] != start; });
  if (!fabric.has_failures()) {
    fail(
        "the fabric is disconnected: no switches lead from {} to {}; describe one network at a "
        "time",
        fabric.name(first), fabric.name(stranded));
  }
  fail<FabricPartitioned>(
      "the failures cut {} off from {}; fail fewer parts, or take the stranded ones out with "
      "fail-node=NAME",
      fabric.name(stranded), fabric.name(first));
}

}  // namespace gradex::topology
