#include "measure/dispatch/graph.hpp"

#include <algorithm>

#include "core/errors.hpp"
#include "core/text.hpp"

namespace gradex::measure {
namespace {

/// Each edge needs its own message tag, and common MPI libraries allow a million or more.
constexpr long long max_invocations_and_edges = 500'000;

void require_slices_fit(const Graph& graph) {
  const auto by_size = [](const Island& a, const Island& b) {
    return a.ranks.count < b.ranks.count;
  };
  const bool all_sized =
      !std::min_element(graph.islands.begin(), graph.islands.end(), by_size)->ranks.empty();
  for (const Component& component : graph.components) {
    const Island& island =
        component.island ? graph.islands[*component.island]
                         : *std::max_element(graph.islands.begin(), graph.islands.end(), by_size);
    if (component.shards <= island.ranks.count ||
        (component.island ? island.ranks.empty() : !all_sized))
      continue;
    fail(
        "{}: component '{}' needs a slice of {}, and {} '{}' has {}; lower its shards or enlarge "
        "the island",
        component.place, component.name, counted(component.shards, "rank"),
        component.island ? "its island" : "the largest island", island.name, island.ranks.count);
  }
}

void size_islands(Graph& graph, int ranks) {
  int named = 0;
  int unsized = 0;
  for (const Island& island : graph.islands) {
    named += island.ranks.count;
    unsized += island.ranks.empty() ? 1 : 0;
  }
  if (unsized == 0 ? named != ranks : named + unsized > ranks) {
    fail("the islands of {} need {}{}, and the job has {}; give mpirun -n {}", graph.name,
         unsized == 0 ? "" : "at least ", counted(named + unsized, "rank"), ranks, named + unsized);
  }
  int first = 0;
  int sized = 0;
  for (Island& island : graph.islands) {
    const int count = island.ranks.empty()
                          ? RankRange{0, ranks - named}.part(sized++, unsized).count
                          : island.ranks.count;
    island.ranks = {std::exchange(first, first + count), count};
  }
}

}  // namespace

void Graph::lay_out(int job_ranks) {
  ranks = job_ranks;
  require_slices_fit(*this);
  size_islands(*this, ranks);
  require_slices_fit(*this);
  invocations = edges = 0;
  for (Vertex& vertex : vertices) {
    const int runs = tasks[vertex.task].runs;
    if (invocations + edges + runs * (1 + std::ssize(vertex.inputs)) > max_invocations_and_edges)
      fail("{} is past the limit of {} invocations and edges; use fewer runs", name,
           with_thousands(max_invocations_and_edges));
    vertex.first_invocation = std::exchange(invocations, invocations + runs);
    vertex.first_edge = std::exchange(edges, edges + runs * static_cast<int>(vertex.inputs.size()));
  }
}

int Graph::edge_of(GraphInvocation invocation, std::size_t input) const {
  const Vertex& vertex = vertices[invocation.vertex];
  return vertex.first_edge + static_cast<int>(invocation.run * vertex.inputs.size() + input);
}

int Graph::island_of(int rank) const {
  const auto is_before = [&](const Island& island) { return island.ranks.end() <= rank; };
  return static_cast<int>(std::partition_point(islands.begin(), islands.end(), is_before) -
                          islands.begin());
}

std::vector<int> Graph::slices_for(const Component& component) const {
  std::vector<int> firsts;
  for (int island = 0; island < std::ssize(islands); ++island) {
    if (component.island.value_or(island) != island) continue;
    const RankRange all = islands[island].ranks;
    for (int first = all.first; first + component.shards <= all.end(); first += component.shards)
      firsts.push_back(first);
  }
  return firsts;
}

Seconds Graph::work() const {
  Seconds total{};
  for (const Vertex& vertex : vertices) {
    const Component& component = components[vertex.component];
    total += component.compute * component.shards * tasks[vertex.task].runs;
  }
  return total;
}

std::vector<InputPiece> pieces_between(const Component& producer, const Component& consumer) {
  // Divide the output into as many units as the product of the shard counts, so both divide it.
  const std::size_t from_units = consumer.shards;
  const std::size_t to_units = producer.shards;
  const ElementRange output{0, producer.output_bytes};
  std::vector<InputPiece> pieces;
  for (std::size_t at = 0; at < from_units * to_units;) {
    const std::size_t end = std::min(round_up(at + 1, from_units), round_up(at + 1, to_units));
    // A piece has at least 8 bytes, because every message must carry a value to check.
    pieces.push_back(
        {static_cast<int>(at / from_units), static_cast<int>(at / to_units),
         std::max<std::size_t>(output.parts(at, end, from_units * to_units).count, 8)});
    at = end;
  }
  return pieces;
}

}  // namespace gradex::measure
