#pragma once

#include <functional>
#include <optional>
#include <string>

#include "schedule/problem.hpp"
#include "schedule/schedule.hpp"

namespace gradex {

struct Verdict {
  std::optional<std::string> flaw;  ///< The first one found.
  int steps = 0;                    ///< Messages on the longest chain that must run in order.
  double most_sent = 0;             ///< By any one rank, in buffers.
  int blocks = 0;
  int blocks_checked = 0;  ///< Fewer than `blocks` when the sums were sampled.
};

/// Runs every rank's schedule on symbols, with sends that block until their receive is posted, and
/// proves that it ends, that each contribution arrives exactly once, and that all ranks add in the
/// same order. Throws Unsupported where the schedules are too large to hold.
Verdict check(const Problem& problem, const std::function<Schedule(int rank)>& schedule_of);

}  // namespace gradex
