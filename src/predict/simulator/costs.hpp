#pragma once

#include "core/units.hpp"

namespace gradex::predict {

/// The costs that a prediction adds to the fabric's rates and latencies. By default there are none.
struct Costs {
  double link_slowness = 1;  ///< Multiplies the time that a byte takes on any link.
  double message = 0;        ///< Extra seconds for a message between nodes.
  double handshake = 0;      ///< Further seconds for one longer than `eager_bytes`.
  double eager_bytes = 8 * KiB;
  double sum_per_byte = 0;
  double local_message = 0;  ///< Seconds for a message within a node.
  double copy_per_byte = 0;  ///< The inverse of the bandwidth into a rank from its own node.

  bool operator==(const Costs&) const = default;
  bool has_host_terms() const {
    return message + handshake + sum_per_byte + local_message + copy_per_byte > 0;
  }
};

}  // namespace gradex::predict
