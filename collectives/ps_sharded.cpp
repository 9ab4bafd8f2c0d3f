// Sharded parameter servers, spread evenly over the groups to balance their traffic. They are
// dedicated ranks if their number is given. Otherwise every worker serves one shard, which takes
// two rounds in which each rank sends to all others. Scratch: at most one buffer.
#include "collectives/algorithm.hpp"
#include "collectives/phases.hpp"
#include "collectives/phases/servers.hpp"

namespace gradex::comm {
namespace {

/// Assigns servers to the groups round-robin, on each group's last free rank. The remainder goes to
/// evenly spaced groups.
std::vector<int> ps_sharded_servers(const Groups& groups, std::optional<int> wanted) {
  std::vector<int> servers;
  for (std::size_t round = 1, left = wanted.value_or(0); left > 0; ++round) {
    std::vector<int> offered;
    for (int group = 0; group < groups.count(); ++group) {
      const auto members = groups.members(group);
      if (members.size() >= round) offered.push_back(members[members.size() - round]);
    }
    const std::size_t taken = std::min(left, offered.size());
    for (std::size_t i = 1; i <= taken; ++i) {
      servers.push_back(offered[i * offered.size() / taken - 1]);
    }
    left -= taken;
  }
  return servers;
}

Schedule ps_sharded_schedule(const Problem& problem, int rank) {
  if (!problem.servers.empty()) return dedicated_server_schedule(problem, rank);
  Schedule schedule{.blocks = problem.ranks()};
  const Team team = Team::everyone(problem.ranks(), rank);
  direct_reduce_scatter(schedule.lane(), team, even_shares(schedule.all(), team.size));
  direct_allgather(schedule.lane(), team, even_shares(schedule.all(), team.size));
  return schedule;
}

}  // namespace

Algorithm ps_sharded() {
  return {.name = "ps-sharded",
          .summary = "Parameter servers spread over the groups; by default one on every worker",
          .rounds = "2",
          .bytes = "2B (P-1)/P",
          .collectives = {Collective::allreduce},
          .schedule = ps_sharded_schedule,
          .pick_servers = ps_sharded_servers};
}

}  // namespace gradex::comm
