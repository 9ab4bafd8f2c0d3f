#pragma once

#include <cstdint>
#include <vector>

#include "schedule/binding.hpp"

namespace gradex {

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

/// With `copies_messages`, every message passes through the scratch.
LaneLayout lay_out(const Lane& lane, const Binding& binding, std::size_t element_bytes,
                   std::size_t send_bytes, bool sends_from_input, bool copies_messages);

}  // namespace gradex
