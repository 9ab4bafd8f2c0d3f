#pragma once

#include <span>

#include "schedule/problem.hpp"
#include "schedule/schedule.hpp"
#include "verify/terms.hpp"

namespace gradex {

/// What every rank holds once all schedules have ended.
struct Holdings {
  int blocks;
  std::vector<int> tracked;               ///< Ascending blocks: all, or a sample on many ranks.
  std::vector<std::vector<Term>> values;  ///< By rank, then by place in `tracked`.
  Terms terms;
  int longest_chain = 0;
  long long most_blocks_sent = 0;
};

/// Throws Flaw on a deadlock, or on a send and receive that do not fit each other.
Holdings simulate(const Problem& problem, std::span<const Schedule> schedules);

}  // namespace gradex
