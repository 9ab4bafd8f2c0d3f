#include "collectives/phases/servers.hpp"

#include <utility>

#include "collectives/team.hpp"

namespace gradex::comm {
namespace {

void push_and_pull(Lane& lane, std::span<const int> servers, int rank) {
  const auto count = static_cast<int>(servers.size());
  std::vector<Transfer> pushes;
  std::vector<Transfer> pulls;
  for (int offset = 0; offset < count; ++offset) {
    const int shard = wrap(rank + offset, count);
    pushes.push_back(send(servers[shard], {shard, 1}));
    pulls.push_back(receive(servers[shard], {shard, 1}));
  }
  lane.add_round(std::move(pushes));
  lane.add_round(std::move(pulls));
}

/// A server receives from as many workers at a time as there are servers. That saturates the links
/// of both sides, and limits its scratch to one buffer for any number of workers.
void serve(Lane& lane, const Problem& problem, BlockRange shard) {
  std::vector<Transfer> wave;
  std::vector<Transfer> replies;
  for (int worker = 0; worker < problem.ranks(); ++worker) {
    if (!problem.is_worker(worker)) continue;
    wave.push_back(replies.empty() ? receive(worker, shard) : reduce(worker, shard));
    replies.push_back(send(worker, shard));
    if (wave.size() == problem.servers.size()) lane.add_round(std::exchange(wave, {}));
  }
  lane.add_round(std::move(wave));
  lane.add_round(std::move(replies));
}

}  // namespace

Schedule dedicated_server_schedule(const Problem& problem, int rank) {
  Schedule schedule{.blocks = static_cast<int>(problem.servers.size()), .pipeline_depth = 4};
  if (problem.is_worker(rank)) {
    push_and_pull(schedule.lane(), problem.servers, rank);
  } else {
    serve(schedule.lane(), problem, {Team::of(problem.servers, rank).me, 1});
  }
  return schedule;
}

}  // namespace gradex::comm
