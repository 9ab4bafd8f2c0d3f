// What nodes compute. A shard's output follows from its node and from all that it received, and
// not from where or when it ran.
#pragma once

#include <cstdint>
#include <span>

#include "dispatch/graph.hpp"

namespace gradex {

using NodeValue = std::uint16_t;

/// `inputs` are in the order of the vertex's inputs, and of their pieces.
NodeValue value_of(int node, int shard, std::span<const NodeValue> inputs);

/// A digest is the sum of these over all shards of all nodes, which is exact as a double.
double digest_term(int node, int shard, NodeValue value);

/// By one process that runs every node in turn.
double reference_digest(const Graph& graph);

/// Outputs as bytes: each value has its own stretch of one long sequence. So the host writes
/// nothing that an accelerator would, and every byte that arrives can be checked.
class Payloads {
 public:
  explicit Payloads(std::size_t longest);

  /// At least 8 bytes.
  std::span<const std::byte> of(NodeValue value, std::size_t bytes) const;
  /// Nothing if they are damaged.
  std::optional<NodeValue> value_in(std::span<const std::byte> bytes) const;

 private:
  std::vector<std::uint64_t> words_;
};

}  // namespace gradex
