#include "model/link_arithmetic.hpp"

namespace gradex {
namespace {

int rounds_in(const Lane& lane) {
  int steps = 0;
  for (const Step& step : lane.steps) steps += step.repeat;
  return steps;
}

struct LaneCursor {
  int rank;
  const Lane* lane;
  Cursor cursor;
};

}  // namespace

std::optional<Seconds> stepwise_time(const Fabric& fabric, Routing routing,
                                     std::span<const int> endpoint_of_rank,
                                     std::span<const Schedule> schedules, const Binding& binding) {
  const auto ranks = static_cast<int>(schedules.size());
  const int steps = rounds_in(schedules.front().lanes.front());
  std::vector<LaneCursor> cursors;
  for (int rank = 0; rank < ranks; ++rank) {
    if (schedules[rank].is_pipeline()) return std::nullopt;
    for (const Lane& lane : schedules[rank].lanes) {
      if (rounds_in(lane) != steps) return std::nullopt;
      cursors.push_back({rank, &lane});
    }
  }

  Seconds total{0};
  LinkLoads loads{fabric, routing};
  for (int done = 0; done < steps; ++done) {
    loads.clear();
    for (auto& [rank, lane, cursor] : cursors) {
      const Step& step = lane->steps[cursor.step];
      for (const Transfer& stored : step.transfers) {
        const Transfer transfer = step.on_turn(stored, cursor.turn, ranks);
        if (transfer.action != Action::send) continue;
        binding.for_each_run(transfer.blocks, 0, [&, source = rank](ElementRange run) {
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
