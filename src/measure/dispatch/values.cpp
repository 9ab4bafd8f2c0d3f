#include "measure/dispatch/values.hpp"

#include <cstring>

#include "core/random.hpp"

namespace gradex::measure {
namespace {

constexpr std::size_t value_count = 1 << 16;

std::uint64_t seed_of(int invocation, int shard) { return mix64(mix64(invocation) + shard); }

}  // namespace

OutputValue value_of(int invocation, int shard, std::span<const OutputValue> inputs) {
  std::uint64_t mixed = seed_of(invocation, shard);
  for (const OutputValue input : inputs) mixed = mix64(mixed + input);
  return static_cast<OutputValue>(mixed);
}

double digest_term(int invocation, int shard, OutputValue value) {
  return static_cast<double>(mix64(seed_of(invocation, shard) + value) >> 46);
}

double reference_digest(const Graph& graph) {
  std::vector<std::vector<OutputValue>> values(graph.invocations);
  double digest = 0;
  for (int vertex = 0; vertex < std::ssize(graph.vertices); ++vertex) {
    const Component& component = graph.component_of(vertex);
    for (int run = 0; run < graph.tasks[graph.vertices[vertex].task].runs; ++run) {
      std::vector<std::vector<OutputValue>> received(component.shards);
      for (const int input : graph.vertices[vertex].inputs) {
        for (const InputPiece& piece : pieces_between(graph.component_of(input), component))
          received[piece.to_shard].push_back(values[graph.id_of({input, run})][piece.from_shard]);
      }
      const int invocation = graph.id_of({vertex, run});
      for (int shard = 0; shard < component.shards; ++shard)
        digest += digest_term(
            invocation, shard,
            values[invocation].emplace_back(value_of(invocation, shard, received[shard])));
    }
  }
  return digest;
}

Payloads::Payloads(std::size_t longest)
    : words_(value_count + ceil_div(longest, sizeof(std::uint64_t))) {
  for (std::size_t i = 0; i < words_.size(); ++i)
    words_[i] = mix64(i) * value_count + i % value_count;
}

std::span<const std::byte> Payloads::of(OutputValue value, std::size_t bytes) const {
  return std::as_bytes(std::span{words_}.subspan(value)).first(bytes);
}

std::optional<OutputValue> Payloads::value_in(std::span<const std::byte> bytes) const {
  std::uint64_t first = 0;
  std::memcpy(&first, bytes.data(), sizeof first);
  const auto value = static_cast<OutputValue>(first);
  if (std::memcmp(bytes.data(), of(value, bytes.size()).data(), bytes.size()) != 0)
    return std::nullopt;
  return value;
}

}  // namespace gradex::measure
