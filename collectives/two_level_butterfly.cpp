// Li, Tanimura and Nakada's two-level butterfly: reduce to a leader in each group, a butterfly
// among the leaders, and a broadcast in each group. Only one rank of a group uses the links between
// groups, so it suits a thin bisection. Groups may be unequal. Scratch: one message.
#include <bit>

#include "collectives/algorithm.hpp"
#include "collectives/phases.hpp"

namespace gradex::comm {
namespace {

Schedule two_level_butterfly_schedule(const Problem& problem, int rank) {
  const Groups& groups = problem.groups;
  const int root_group = groups.group_of(problem.root);
  const auto leader_of = [&](int group) {
    return group == root_group ? problem.root : groups.members(group).front();
  };
  const int leader = leader_of(groups.group_of(rank));
  const Team group = Team::of(groups.own_group(rank), rank).starting_at(groups.position_of(leader));
  const Team leaders{groups.count(), groups.group_of(rank), leader_of};

  const auto levels = static_cast<int>(std::bit_width(static_cast<unsigned>(problem.ranks())));
  Schedule schedule{.pipeline_depth = 2 * levels};
  Lane& lane = schedule.lane();
  if (problem.collective == Collective::allreduce) {
    binomial_reduce(lane, group, schedule.all());
    if (rank == leader) doubling_allreduce(lane, leaders, schedule.all());
  } else if (rank == leader) {
    binomial_broadcast(lane, leaders.starting_at(root_group), schedule.all());
  }
  binomial_broadcast(lane, group, schedule.all());
  return schedule;
}

}  // namespace

Algorithm two_level_butterfly() {
  return {.name = "two-level-butterfly",
          .summary = "Reduce to a leader in each group, butterfly among leaders, broadcast",
          .rounds = "2 log2 N + log2 M",
          .bytes = "B log2 P",
          .collectives = {Collective::allreduce, Collective::broadcast},
          .schedule = two_level_butterfly_schedule,
          .uses_groups = true};
}

}  // namespace gradex::comm
