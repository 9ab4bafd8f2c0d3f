#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "gradex/element.hpp"
#include "schedule/binding.hpp"

namespace gradex {

/// How a schedule is applied to a buffer and sent as point-to-point messages.
struct MessageOptions {
  DataType type;
  std::size_t count;
  bool fixed_blocks;          ///< See Binding.
  bool sends_from_input;      ///< As an all-to-all does.
  std::size_t segment_bytes;  ///< 0 is off.
  std::size_t send_bytes;
  bool copies_messages = false;  ///< Every message passes through the scratch.
};

struct Segments {
  Binding binding;
  std::size_t in_flight;      ///< Of each lane.
  std::size_t scratch_bytes;  ///< For one segment in flight.
};

/// Cuts the buffer into segments. Scratch stays within one buffer plus 32 MiB, with more segments
/// than were asked for if need be. A caller that has only some ranks' schedules passes
/// `max_over_ranks`, so that all ranks get the same binding.
Segments cut_into_segments(std::span<const Schedule> schedules, const MessageOptions& options,
                           const std::function<double(double)>& max_over_ranks = std::identity{});

/// What a lane's segments need, worked out once so that running allocates nothing.
struct LaneLayout {
  static constexpr std::size_t in_place = SIZE_MAX;

  /// By step and transfer: where in a segment's scratch a message lands or is sent from, or
  /// `in_place`.
  std::vector<std::vector<std::size_t>> landing;
  std::size_t scratch_bytes = 0;  ///< For one segment in flight.
  std::size_t requests = 0;       ///< Likewise.
  std::size_t operands = 0;       ///< In the longest sum.
};

LaneLayout lay_out(const Lane& lane, const Binding& binding, const MessageOptions& options);

}  // namespace gradex
