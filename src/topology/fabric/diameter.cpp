#include <algorithm>
#include <bitset>

#include "topology/fabric/distances.hpp"
#include "topology/fabric/measures.hpp"

namespace gradex::topology {
namespace {

/// This many breadth-first searches run together, one in each bit of a bitset.
constexpr std::size_t batch_size = 256;
using Searches = std::bitset<batch_size>;

/// Endpoints on the same switch have the same distances, so only one of them is searched from.
std::vector<int> distinct_sources(const Fabric& fabric) {
  std::vector<bool> taken(fabric.vertices());
  std::vector<int> sources;
  for (const int endpoint : fabric.usable_endpoints()) {
    const int anchor = attachment_of(fabric, endpoint);
    if (!taken[anchor]) sources.push_back(endpoint);
    taken[anchor] = true;
  }
  return sources;
}

/// The greatest distance from one of `sources` to an endpoint. It stops when the budget runs out.
int farthest_from(const Fabric& fabric, std::span<const int> sources, long long& budget) {
  std::vector<Searches> reached(fabric.vertices());
  Searches all;
  for (std::size_t i = 0; i < sources.size(); ++i) {
    reached[sources[i]].set(i);
    all.set(i);
  }
  std::vector<Searches> passed_on = reached;
  std::vector<int> open(fabric.vertices());
  std::iota(open.begin(), open.end(), 0);
  int farthest = 0;
  bool moving = true;
  for (int distance = 1; moving && budget > 0; ++distance) {
    moving = false;
    for (const int vertex : open) {
      Searches now = reached[vertex];
      for (const auto& port : fabric.ports(vertex)) now |= passed_on[port.peer];
      budget -= std::ssize(fabric.ports(vertex)) + 1;
      if (now == reached[vertex]) continue;
      reached[vertex] = now;
      moving = true;
      if (fabric.is_endpoint(vertex)) farthest = distance;
    }
    std::erase_if(open, [&](int vertex) {
      if (fabric.forwards(vertex)) passed_on[vertex] = reached[vertex];
      return reached[vertex] == all;
    });
  }
  return farthest;
}

/// A quick lower bound: the farthest endpoint from the one farthest from `start`.
int double_sweep(const Fabric& fabric, int start) {
  int longest = 0;
  for (int sweep = 0; sweep < 2; ++sweep) {
    const auto distances = distances_from(fabric, start);
    for (const int endpoint : fabric.usable_endpoints()) {
      if (distances[endpoint] <= longest) continue;
      longest = distances[endpoint];
      start = endpoint;
    }
  }
  return longest;
}

}  // namespace

Diameter diameter_of(const Fabric& fabric, long long budget) {
  if (fabric.wiring().endpoints_forward && !fabric.has_failures()) {
    return {intact_grid_diameter(fabric), true};
  }
  const auto sources = distinct_sources(fabric);
  int longest = double_sweep(fabric, sources.front());
  if (fabric.wiring().symmetric && !fabric.has_failures()) return {longest, true};
  for (std::size_t first = 0; first < sources.size() && budget > 0; first += batch_size) {
    const auto batch =
        std::span{sources}.subspan(first, std::min(batch_size, sources.size() - first));
    longest = std::max(longest, farthest_from(fabric, batch, budget));
  }
  return {longest, budget > 0};
}

}  // namespace gradex::topology
