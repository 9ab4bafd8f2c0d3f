#include "predict/simulator/link_arithmetic.hpp"

namespace gradex {
namespace {

int rounds_in(const Lane& lane) {
  int rounds = 0;
  for (const Round& round : lane.rounds) rounds += round.repeat;
  return rounds;
}

struct LaneCursor {
  int rank;
  const Lane* lane;
  Cursor cursor;
};

}  // namespace

std::optional<Seconds> link_load_time(const Fabric& fabric, Routing routing,
                                      std::span<const int> endpoint_of_rank,
                                      std::span<const Schedule> schedules,
                                      const BlockMap& block_map) {
  const auto ranks = static_cast<int>(schedules.size());
  const int rounds = rounds_in(schedules.front().lanes.front());
  std::vector<LaneCursor> cursors;
  for (int rank = 0; rank < ranks; ++rank) {
    if (schedules[rank].is_pipeline()) return std::nullopt;
    for (const Lane& lane : schedules[rank].lanes) {
      if (rounds_in(lane) != rounds) return std::nullopt;
      cursors.push_back({rank, &lane});
    }
  }

  Seconds total{0};
  LinkLoads loads{fabric, routing};
  for (int done = 0; done < rounds; ++done) {
    loads.clear();
    for (auto& [rank, lane, cursor] : cursors) {
      const Round& round = lane->rounds[cursor.round];
      for (const Transfer& stored : round.transfers) {
        const Transfer transfer = round.at_repetition(stored, cursor.repetition, ranks);
        if (transfer.action != Action::send) continue;
        block_map.for_each_run(transfer.blocks, 0, [&, source = rank](ElementRange run) {
          loads.add(endpoint_of_rank[source], endpoint_of_rank[transfer.peer],
                    static_cast<double>(run.count));
        });
      }
      cursor.advance(*lane);
    }
    if (const auto busiest = loads.busiest()) total += busiest->time;
  }
  return total;
}

}  // namespace gradex
