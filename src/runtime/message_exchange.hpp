#pragma once

#include <memory>

#include "gradex/element.hpp"
#include "runtime/exchange.hpp"
#include "runtime/world.hpp"
#include "schedule/binding.hpp"

namespace gradex {

struct MessageTask {
  Schedule schedule;
  DataType type;
  std::size_t count;
  bool fixed_blocks;          ///< See Binding.
  bool sends_from_input;      ///< As an all-to-all does.
  std::size_t segment_bytes;  ///< 0 is off.
  std::size_t send_bytes;
};

struct MessagePlan {
  std::unique_ptr<Exchange> exchange;
  std::size_t segments;
};

/// Collective. Runs any schedule with nonblocking sends and receives. Scratch stays within one
/// buffer plus 32 MiB, with more segments than were asked for if need be.
MessagePlan plan_messages(World& world, MessageTask task);

}  // namespace gradex
