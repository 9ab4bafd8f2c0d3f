#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/ranges.hpp"
#include "core/units.hpp"
#include "schedule/problem.hpp"

namespace gradex {

using RankRange = Range<int>;

/// Consecutive ranks with a fast network of their own.
struct Island {
  std::string name;
  RankRange ranks;  ///< Empty until it is laid out, unless the file gives its size.
};

/// A part of a model. It runs on a slice: as many neighbouring ranks as it has shards.
struct Component {
  std::string name;
  std::string place;  ///< In the file, for messages.
  int shards = 1;
  Seconds compute{};
  std::size_t output_bytes = 0;  ///< Of all shards together.
  std::optional<Collective> collective;
  std::size_t collective_bytes = 0;
  std::optional<int> island;  ///< The only one that it may use.
  Seconds collective_time{};  ///< As measured, for estimates.

  /// The seconds for which a node holds its slice.
  double duration() const { return (compute + collective_time).count(); }
};

/// A component's place in a task.
struct Vertex {
  int task;
  int component;
  std::vector<int> inputs;  ///< Earlier vertices.
  int first_node = 0;
  int first_edge = 0;
};

struct GraphTask {
  std::string name;
  double share = 1;
  int runs = 1;
};

/// One run of a vertex.
struct GraphNode {
  int vertex;
  int run;
};

/// A node on its slice, with the first ranks of its inputs' slices.
struct Assignment {
  GraphNode node;
  int first_rank;
  std::vector<int> input_ranks;
};

/// The part of an input that one shard of its producer has for one shard of its consumer.
struct InputPiece {
  int from_shard;
  int to_shard;
  std::size_t bytes;
};

struct Graph {
  static constexpr std::size_t most_inputs = 64;

  std::string name;
  std::vector<Island> islands;
  std::vector<Component> components;
  std::vector<GraphTask> tasks;
  std::vector<Vertex> vertices;
  int ranks = 0;
  int nodes = 0;
  int edges = 0;

  /// Gives the islands their ranks, and numbers nodes and edges. Refuses what does not fit.
  void lay_out(int job_ranks);

  const Component& component_of(int vertex) const { return components[vertices[vertex].component]; }
  int id_of(GraphNode node) const { return vertices[node.vertex].first_node + node.run; }
  int edge_of(GraphNode node, std::size_t input) const;
  int island_of(int rank) const;
  /// The first rank of each slice that the component may use. They lie end to end in an island.
  std::vector<int> slices_for(const Component& component) const;
  /// The compute of all ranks together in a pass.
  Seconds work() const;
};

/// Each shard of the consumer takes its part of the output, from the shards that have it.
std::vector<InputPiece> pieces_between(const Component& producer, const Component& consumer);

}  // namespace gradex
