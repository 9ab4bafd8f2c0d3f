#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/ranges.hpp"

namespace gradex {

/// One of a program's allreduces.
struct LoggedCall {
  std::size_t bytes;
  int ranks;

  bool operator==(const LoggedCall&) const = default;
};

/// The calls of one step: the shortest run that repeats all through the middle of the log, taken
/// from where it first does. All of them if none does.
ElementRange one_period(std::span<const LoggedCall> calls);

/// One period as a tensor list, in elements of 4 bytes.
std::string call_log_text(std::span<const LoggedCall> calls);

}  // namespace gradex
