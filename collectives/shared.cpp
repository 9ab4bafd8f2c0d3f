// For one node: each rank sums its slice of all the vectors in rank order, and then every rank
// gathers the slices. The runtime executes this schedule with loads and stores instead of messages,
// with bit-identical results. It suits every size. Scratch: a staging area of a few MiB at most.
#include "collectives/algorithm.hpp"
#include "collectives/phases.hpp"

namespace gradex::comm {
namespace {

Schedule shared_schedule(const Problem& problem, int rank) {
  const Team team = Team::everyone(problem.ranks(), rank);
  if (problem.collective == Collective::broadcast) {
    Schedule schedule;
    direct_allgather(schedule.lane(), team, [&](int from, int /*to*/) {
      return from == problem.root ? schedule.all() : BlockRange{};
    });
    return schedule;
  }
  Schedule schedule{.blocks = team.size};
  const Shares shares = even_shares(schedule.all(), team.size);
  if (problem.collective != Collective::allgather) {
    direct_reduce_scatter(schedule.lane(), team, shares);
  }
  if (problem.collective != Collective::reduce_scatter) {
    direct_allgather(schedule.lane(), team, shares);
  }
  return schedule;
}

}  // namespace

Algorithm shared() {
  return {.name = "shared",
          .summary = "One node: each rank sums its slice through shared memory",
          .rounds = "2",
          .bytes = "2B (P-1)/P",
          .collectives = {Collective::allreduce, Collective::reduce_scatter, Collective::allgather,
                          Collective::broadcast},
          .schedule = shared_schedule,
          .backend = Backend::shared_memory};
}

}  // namespace gradex::comm
