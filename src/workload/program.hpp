#pragma once

#include <vector>

#include "comm/schedule/problem.hpp"
#include "workload/workload.hpp"

namespace gradex::workload {

/// A rank's communication queues. Like a CUDA stream, each carries its messages one at a time and
/// in order, and all of them overlap compute.
enum class Stream {
  gradients,         ///< Among all replicas.
  expert_gradients,  ///< Among the replicas that hold the same experts.
  operators,
  experts,
  from_previous,
  to_next,
  from_next,
  to_previous,
};
inline constexpr EnumNames<Stream, 8> stream_names{
    "stream",
    {"gradients", "expert gradients", "operator sums", "expert all-to-all", "activations in",
     "activations out", "errors in", "errors out"}};
inline constexpr std::size_t stream_count = stream_names.names.size();

constexpr bool is_pipeline(Stream stream) { return stream >= Stream::from_previous; }
constexpr bool is_outgoing(Stream stream) {
  return stream == Stream::to_next || stream == Stream::to_previous;
}

struct StepMessage {
  Stream stream;
  comm::Collective collective;  ///< A send between two stages counts as a broadcast.
  std::size_t count;
  std::size_t offset;  ///< The offset in elements in the stream's buffer.
  int number;          ///< The index of its bucket or microbatch.
};

struct Instruction {
  enum class Kind { forward, backward, start, wait };
  Kind kind;
  int message = -1;
  Seconds time{};
};

/// One rank's training step. All ranks of a pipeline stage have the same program.
struct Program {
  std::vector<StepMessage> messages;  ///< In the order in which they are started.
  std::vector<Instruction> instructions;
  std::size_t buckets = 0;

  Seconds compute() const;
};

/// Builds a stage's program with the 1F1B schedule: one forward and one backward pass alternate
/// once the pipeline is full. Buckets are reduced during the last backward pass. With sharding,
/// every pass gathers each bucket ahead of its use, and every backward pass reduce-scatters it.
Program step_program(const Workload& workload, int stage, std::size_t bucket_bytes);

}  // namespace gradex::workload
