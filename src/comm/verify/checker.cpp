// The schedule checker works in three passes. The first checks that each schedule is well formed.
// The second executes all ranks' schedules on symbolic values, with synchronous sends, so a
// schedule that relies on MPI's buffering deadlocks. Each sum is an interned expression tree, so
// two ranks hold equal terms only if they added the same operands in the same order. The third pass
// compares the final terms with the collective's postcondition.
#include "comm/verify/checker.hpp"

#include "comm/verify/postcondition.hpp"
#include "comm/verify/schedule_error.hpp"
#include "comm/verify/symbolic_execution.hpp"
#include "comm/verify/well_formed.hpp"

namespace gradex::comm {
namespace {

constexpr std::size_t max_transfers = 20'000'000;

std::vector<Schedule> all_schedules(int ranks, const std::function<Schedule(int)>& schedule_of) {
  std::vector<Schedule> schedules;
  std::size_t transfers = 0;
  for (int rank = 0; rank < ranks; ++rank) {
    schedules.push_back(schedule_of(rank));
    for (const Lane& lane : schedules.back().lanes) {
      for (const Round& round : lane.rounds) transfers += round.transfers.size();
    }
    if (transfers > max_transfers) {
      fail<Unsupported>("its schedules exceed the checker's limit of {} transfers", max_transfers);
    }
  }
  return schedules;
}

}  // namespace

CheckResult check(const Problem& problem, const std::function<Schedule(int)>& schedule_of) {
  const std::vector<Schedule> schedules = all_schedules(problem.ranks(), schedule_of);
  try {
    check_well_formed(problem, schedules);
    const FinalState state = execute_symbolically(problem, schedules);
    check_postcondition(problem, state);
    return {.rounds = state.longest_chain,
            .buffers_sent = static_cast<double>(state.max_blocks_sent) / state.blocks,
            .blocks = state.blocks,
            .blocks_checked = static_cast<int>(state.tracked.size())};
  } catch (const ScheduleError& flaw) {
    return {.flaw = flaw.what()};
  }
}

}  // namespace gradex::comm
