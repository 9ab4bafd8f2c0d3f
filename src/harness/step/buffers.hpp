#pragma once

#include "core/ranges.hpp"
#include "harness/exchange_choice.hpp"
#include "harness/step/teams.hpp"

namespace gradex {

/// A message, or the part of one that the pool holds at a time.
struct MessagePiece {
  int message;
  ElementRange range;  ///< Of its stream's buffer.
};

/// The memory that a program's messages travel from: a buffer for each stream, with room for every
/// bucket. Where that is too much, messages take turns in a smaller pool and go in pieces if they
/// must. A stream carries one at a time, so they never wait for the pool.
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
  StepBuffers(const StepTeams& teams, const Program& program, DataType type, BufferKind kind,
              std::optional<std::size_t> pool_bytes);

  const OfStream& of(Stream stream) const { return streams_[static_cast<std::size_t>(stream)]; }

  /// On the rank that needs most.
  std::size_t needed_bytes() const { return needed_bytes_; }
  /// Nothing where no pool was needed.
  std::optional<std::size_t> pool_bytes() const { return pool_bytes_; }

 private:
  std::array<OfStream, stream_count> streams_;
  std::size_t needed_bytes_ = 0;
  std::optional<std::size_t> pool_bytes_;
};

}  // namespace gradex
