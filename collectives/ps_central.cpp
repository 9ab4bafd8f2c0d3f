// Central parameter servers: dedicated ranks in the last group each sum one shard for all workers.
// Every gradient crosses into that group, so this algorithm depends most on bisection bandwidth.
// Servers that do not fit go into the preceding groups. Scratch: at most one buffer.
#include "collectives/algorithm.hpp"
#include "collectives/phases/servers.hpp"
#include "core/errors.hpp"

namespace gradex::comm {
namespace {

std::vector<int> ps_central_servers(const Groups& groups, std::optional<int> wanted) {
  if (groups.ranks() < 2) fail<Unsupported>("it needs 2 ranks or more: a server and a worker");
  std::vector<int> by_group;
  for (int group = 0; group < groups.count(); ++group) {
    by_group.insert(by_group.end(), groups.members(group).begin(), groups.members(group).end());
  }
  return {by_group.end() - wanted.value_or(1), by_group.end()};
}

}  // namespace

Algorithm ps_central() {
  return {.name = "ps-central",
          .summary = "S dedicated parameter servers, together in one group, for W workers",
          .rounds = "W/S + 1",
          .bytes = "B W/S",
          .collectives = {Collective::allreduce},
          .schedule = dedicated_server_schedule,
          .uses_groups = true,
          .pick_servers = ps_central_servers};
}

}  // namespace gradex::comm
