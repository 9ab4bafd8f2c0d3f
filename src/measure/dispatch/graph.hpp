#pragma once

#include <optional>
#include <string>
#include <vector>

#include "comm/schedule/problem.hpp"
#include "core/ranges.hpp"
#include "core/units.hpp"

namespace gradex::measure {

using RankRange = Range<int>;

/// Consecutive ranks with a fast network of their own.
struct Island {
  std::string name;
  RankRange ranks;  ///< Empty before lay_out(), unless the file gives the island's size.
};

/// A part of a model. It runs on a slice, which is one consecutive rank for each of its shards.
struct Component {
  std::string name;
  std::string place;  ///< The file and line that define it, for error messages.
  int shards = 1;
  Seconds compute{};
  std::size_t output_bytes = 0;  ///< The total over all shards.
  std::optional<comm::Collective> collective;
  std::size_t collective_bytes = 0;
  std::optional<int> island;  ///< If set, the component may run only on this island.
  Seconds collective_time{};  ///< Measured beforehand, for the scheduler's estimates.

  /// Returns the seconds for which one invocation occupies its slice.
  double duration() const { return (compute + collective_time).count(); }
};

/// One use of a component in a task's graph.
struct Vertex {
  int task;
  int component;
  std::vector<int> inputs;  ///< Indices of the producing vertices, which always come earlier.
  int first_invocation = 0;
  int first_edge = 0;
};

struct GraphTask {
  std::string name;
  double share = 1;
  int runs = 1;
};

/// One execution of a vertex, in one run of its task. The key `graph_nodes` counts these.
struct GraphInvocation {
  int vertex;
  int run;
};

/// An invocation with the first rank of its slice, and the first rank of each input's slice.
struct Assignment {
  GraphInvocation invocation;
  int first_rank;
  std::vector<int> input_ranks;
};

/// The part of an input that one shard of the producer sends to one shard of the consumer.
struct InputPiece {
  int from_shard;
  int to_shard;
  std::size_t bytes;
};

struct Graph {
  static constexpr std::size_t max_inputs = 64;

  std::string name;
  std::vector<Island> islands;
  std::vector<Component> components;
  std::vector<GraphTask> tasks;
  std::vector<Vertex> vertices;
  int ranks = 0;
  int invocations = 0;
  int edges = 0;

  /// Assigns ranks to islands, and numbers invocations and edges. Throws if the graph does not fit.
  void lay_out(int job_ranks);

  const Component& component_of(int vertex) const { return components[vertices[vertex].component]; }
  int id_of(GraphInvocation invocation) const {
    return vertices[invocation.vertex].first_invocation + invocation.run;
  }
  int edge_of(GraphInvocation invocation, std::size_t input) const;
  int island_of(int rank) const;
  /// Returns the first rank of each slice that the component may use. The slices do not overlap.
  std::vector<int> slices_for(const Component& component) const;
  /// Returns the compute time of one pass, summed over all ranks.
  Seconds work() const;
};

/// Returns the messages that reshard the producer's output over the consumer's shards.
std::vector<InputPiece> pieces_between(const Component& producer, const Component& consumer);

}  // namespace gradex::measure
