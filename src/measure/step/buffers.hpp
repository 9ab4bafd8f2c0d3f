#pragma once

#include "core/ranges.hpp"
#include "measure/harness/exchange_choice.hpp"
#include "measure/step/teams.hpp"

namespace gradex::measure {

/// A message, or the part of one that the pool holds at a time.
struct MessagePiece {
  int message;
  ElementRange range;  ///< The elements that it occupies in its stream's buffer.
};

/// The buffers of a step's messages. Each stream has one that holds all its buckets. If that needs
/// too much memory, messages reuse a smaller pool and are split into pieces that fit. A stream
/// sends one message at a time, so no message waits for the pool.
class StepBuffers {
 public:
  struct OfStream {
    std::vector<MessagePiece> pieces;
    std::size_t count = 0;
    bool reused = false;  ///< Whether a step sends any element twice.
    std::shared_ptr<std::byte> data;
    std::shared_ptr<std::byte> input;  ///< For an all-to-all.
  };

  /// Collective. Without `pool_bytes`, a pool is used where buffers would take half of the memory.
  StepBuffers(const StepTeams& teams, const workload::Program& program, DataType type,
              BufferKind kind, std::optional<std::size_t> pool_bytes);

  const OfStream& of(workload::Stream stream) const {
    return streams_[static_cast<std::size_t>(stream)];
  }

  /// The size of the unpooled buffers, on the rank that needs the most.
  std::size_t needed_bytes() const { return needed_bytes_; }
  /// Empty if no pool is used.
  std::optional<std::size_t> pool_bytes() const { return pool_bytes_; }

 private:
  std::array<OfStream, workload::stream_count> streams_;
  std::size_t needed_bytes_ = 0;
  std::optional<std::size_t> pool_bytes_;
};

}  // namespace gradex::measure
