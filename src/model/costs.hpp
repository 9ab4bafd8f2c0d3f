#pragma once

#include "core/units.hpp"

namespace gradex {

/// What a prediction charges besides the fabric's own rates and latencies. By default, nothing.
struct Costs {
  double link_slowness = 1;  ///< Multiplies the time that a byte takes on any link.
  double message = 0;        ///< Seconds more for a message between nodes.
  double handshake = 0;      ///< And more again for one longer than `eager_bytes`.
  double eager_bytes = 8 * KiB;
  double sum_per_byte = 0;
  double local_message = 0;  ///< Seconds for a message within a node.
  double copy_per_byte = 0;  ///< A rank takes in one such message's byte at a time.

  bool operator==(const Costs&) const = default;
  bool has_host_terms() const {
    return message + handshake + sum_per_byte + local_message + copy_per_byte > 0;
  }
};

}  // namespace gradex
