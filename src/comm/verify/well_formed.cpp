#include "comm/verify/well_formed.hpp"

#include "comm/schedule/dump.hpp"
#include "comm/verify/schedule_error.hpp"

namespace gradex::comm {
namespace {

bool inside(BlockRange inner, BlockRange outer) {
  return inner.count > 0 && inner.first >= outer.first && inner.end() <= outer.end();
}

/// Returns the blocks that `transfer` may touch in any repetition of its round.
BlockRange reach_of(const Round& round, const Transfer& transfer) {
  return round.repeat > 1 && transfer.block_stride != 0 ? round.window : transfer.blocks;
}

void check_transfer(const Problem& problem, const Schedule& schedule, const Round& round,
                    const Transfer& transfer, int rank) {
  const auto refuse = [&](std::string_view why) {
    fail<ScheduleError>("rank {} cannot {}: {}", rank, describe(transfer), why);
  };
  const BlockRange reach = reach_of(round, transfer);
  if (!inside(reach, schedule.all()) || !inside(transfer.blocks, reach)) refuse("no such blocks");
  const int width = transfer.blocks.count;
  if (reach != transfer.blocks && (transfer.block_stride % width != 0 || reach.count % width != 0 ||
                                   (transfer.blocks.first - reach.first) % width != 0)) {
    refuse("a repetition would cross the end of the window");
  }
  if (transfer.is_message() && (transfer.peer < 0 || transfer.peer >= problem.ranks())) {
    refuse("no such rank");
  }
  if (transfer.action == Action::copy && problem.collective != Collective::alltoall) {
    refuse("only an all-to-all has a second buffer");
  }
}

/// Lanes advance independently, so a block that two of them use would be a data race.
void check_lanes_disjoint(const Schedule& schedule, int rank) {
  if (schedule.lanes.size() < 2) return;
  std::vector<const Lane*> lane_of(schedule.blocks);
  for (const Lane& lane : schedule.lanes) {
    for (const Round& round : lane.rounds) {
      for (const Transfer& transfer : round.transfers) {
        const BlockRange reach = reach_of(round, transfer);
        for (int block = reach.first; block < reach.end(); ++block) {
          if (lane_of[block] && lane_of[block] != &lane) {
            fail<ScheduleError>("two lanes of rank {} use block {}", rank, block);
          }
          lane_of[block] = &lane;
        }
      }
    }
  }
}

}  // namespace

void check_well_formed(const Problem& problem, std::span<const Schedule> schedules) {
  const Schedule& first = schedules.front();
  if (first.blocks < 1 ||
      (has_block_per_rank(problem.collective) && first.blocks != problem.ranks())) {
    fail<ScheduleError>("{} blocks are not valid for {} on {} ranks", first.blocks,
                        collective_names[problem.collective], problem.ranks());
  }
  for (int rank = 0; rank < problem.ranks(); ++rank) {
    const Schedule& schedule = schedules[rank];
    if (schedule.blocks != first.blocks || schedule.lanes.size() != first.lanes.size()) {
      fail<ScheduleError>("ranks 0 and {} disagree on the number of blocks or lanes", rank);
    }
    for (const Lane& lane : schedule.lanes) {
      for (const Round& round : lane.rounds) {
        if (round.repeat < 1)
          fail<ScheduleError>("rank {} repeats a round {} times", rank, round.repeat);
        for (const Transfer& transfer : round.transfers) {
          check_transfer(problem, schedule, round, transfer, rank);
        }
      }
    }
    check_lanes_disjoint(schedule, rank);
  }
}

}  // namespace gradex::comm
