// All-to-all by shifts: in round k, each rank sends to the rank k ahead and receives from the rank
// k behind. Every round is a permutation, so there is no incast. It needs no scratch.
#include "collectives/algorithm.hpp"

namespace gradex::comm {
namespace {

Schedule shift_schedule(const Problem& problem, int rank) {
  Schedule schedule{.blocks = problem.ranks()};
  const int ahead = wrap(rank + 1, problem.ranks());
  const int behind = wrap(rank - 1, problem.ranks());
  schedule.lane().repeat(
      problem.ranks() - 1, schedule.all(),
      {{Action::send, ahead, {ahead, 1}, 1, 1}, {Action::receive, behind, {behind, 1}, -1, -1}});
  schedule.lane().add_round({copy({rank, 1})});
  return schedule;
}

}  // namespace

Algorithm shift() {
  return {.name = "shift",
          .summary = "All-to-all: in round k, each rank sends to the rank k ahead",
          .rounds = "P-1",
          .bytes = "B (P-1)/P",
          .collectives = {Collective::alltoall},
          .schedule = shift_schedule};
}

}  // namespace gradex::comm
