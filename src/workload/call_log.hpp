#pragma once

#include <span>
#include <string>

#include "core/ranges.hpp"

namespace gradex::workload {

/// One of a program's allreduces.
struct LoggedCall {
  std::size_t bytes;
  int ranks;

  bool operator==(const LoggedCall&) const = default;
};

/// The calls of one training step: the first occurrence of the shortest sequence that repeats
/// throughout the middle of the log. If none repeats, it is the whole log.
ElementRange one_period(std::span<const LoggedCall> calls);

/// One period as a tensor list, in elements of 4 bytes.
std::string call_log_text(std::span<const LoggedCall> calls);

}  // namespace gradex::workload
