#pragma once

#include <functional>
#include <optional>
#include <string>

#include "comm/schedule/problem.hpp"
#include "comm/schedule/schedule.hpp"

namespace gradex::comm {

struct CheckResult {
  std::optional<std::string> flaw;  ///< The first error found, if any.
  int rounds = 0;                   ///< The length of the longest chain of dependent messages.
  double buffers_sent = 0;          ///< The most that one rank sends, in buffer sizes.
  int blocks = 0;
  int blocks_checked = 0;  ///< Less than `blocks` if only a sample of the sums was checked.
};

/// Proves that the schedules do not deadlock, that each contribution is counted exactly once, and
/// that all ranks add in the same order. Throws Unsupported if the schedules are too large.
CheckResult check(const Problem& problem, const std::function<Schedule(int rank)>& schedule_of);

}  // namespace gradex::comm
