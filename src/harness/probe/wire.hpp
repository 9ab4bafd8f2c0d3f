#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>

#include "core/units.hpp"
#include "runtime/courier.hpp"
#include "runtime/world.hpp"

namespace gradex {

/// Timed point-to-point messages from one fixed buffer into another.
class Wire {
 public:
  /// Collective.
  Wire(World& world, std::size_t bytes, std::size_t send_bytes);

  /// Sends to one rank while receiving from one; either may be -1. The receiver asks for the bytes,
  /// so that its clock alone times them. Returns that time, or zero. Longer totals go as several
  /// messages of `message_bytes`.
  Seconds stream(int to, int from, std::size_t bytes, std::size_t message_bytes = GiB);
  /// Half the mean round trip, on the rank that `leads`; else zero.
  Seconds ping_pong(int peer, bool leads, std::size_t bytes, int trips);

  /// Before timed calls, so that what arrived earlier cannot pass for theirs.
  void forget();
  /// Collective, after them. Throws AgreedError if any rank's last message arrived damaged.
  void require_intact() const;

 private:
  std::optional<std::string> damage() const;

  World& world_;
  Channel channel_;
  std::size_t send_bytes_;
  std::shared_ptr<std::byte> out_;
  std::shared_ptr<std::byte> in_;
  std::size_t arrived_bytes_ = 0;
  int sender_ = -1;
};

}  // namespace gradex
