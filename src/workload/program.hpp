#pragma once

#include <string>
#include <vector>

#include "schedule/problem.hpp"
#include "workload/workload.hpp"

namespace gradex {

/// A rank's queues. Each carries its messages one at a time and in order, as a stream on an
/// accelerator does, and all of them run beside compute.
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
  Collective collective;  ///< Between two stages, a broadcast.
  std::size_t count;
  std::size_t offset;  ///< Of its elements in the stream's buffer.
  int number;          ///< Of its bucket, or else its microbatch.
};

struct Instruction {
  enum class Kind { forward, backward, start, wait };
  Kind kind;
  int message = -1;
  Seconds time{};
};

/// One rank's training step. Ranks of a stage have the same.
struct Program {
  std::vector<StepMessage> messages;  ///< In the order in which they are started.
  std::vector<Instruction> instructions;
  std::size_t buckets = 0;

  Seconds compute() const;
};

/// Stages alternate one forward and one backward pass once the pipeline is full. Buckets leave
/// during the last backward pass; sharded, each pass gathers a bucket ahead of its use, and each
/// backward pass scatters it.
Program step_program(const Workload& workload, int stage, std::size_t bucket_bytes);

}  // namespace gradex
