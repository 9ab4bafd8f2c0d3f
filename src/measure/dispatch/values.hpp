// The values that verify a dispatch run. A shard's output is a hash of its invocation and of all
// its inputs, so it does not depend on where or when the shard ran.
#pragma once

#include <cstdint>
#include <span>

#include "measure/dispatch/graph.hpp"

namespace gradex::measure {

using OutputValue = std::uint16_t;

/// `inputs` must be ordered by the vertex's inputs, and then by their pieces.
OutputValue value_of(int invocation, int shard, std::span<const OutputValue> inputs);

/// The digest is the sum of these terms over all shards. They are small, so a double is exact.
double digest_term(int invocation, int shard, OutputValue value);

/// Computes the expected digest by running every invocation serially in this process.
double reference_digest(const Graph& graph);

/// Maps each value to a payload, which is a window into one precomputed sequence. The host thus
/// spends no time writing outputs, and the receiver can still check every byte.
class Payloads {
 public:
  explicit Payloads(std::size_t longest);

  /// `bytes` must be at least 8.
  std::span<const std::byte> of(OutputValue value, std::size_t bytes) const;
  /// Returns nothing if the bytes are corrupt.
  std::optional<OutputValue> value_in(std::span<const std::byte> bytes) const;

 private:
  std::vector<std::uint64_t> words_;
};

}  // namespace gradex::measure
