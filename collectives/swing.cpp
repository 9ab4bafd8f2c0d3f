// Swing (De Sensi et al.): halving-doubling whose partners alternate between the two directions, at
// distances 1, 1, 3, 5, 11, ..., so that fewer messages share a link of a torus. Each port has a
// lane. It suits medium vectors. A side that is not a power of two is folded. Scratch: one message
// per lane.
#include "collectives/algorithm.hpp"
#include "collectives/phases/fold.hpp"

namespace gradex::comm {
namespace {

int swing_distance(int round) { return round == 0 ? 1 : 1 - 2 * swing_distance(round - 1); }

/// A line of the grid, and the number of rounds that have run along it.
struct Axis {
  Team line;
  int sign;
  int round = 0;

  bool finished() const { return (1 << round) >= line.size; }
  int offset(int at_step) const {
    return (line.me % 2 == 0 ? sign : -sign) * swing_distance(at_step);
  }

  /// Which half of its blocks this rank keeps. Its partners in later rounds keep the same half,
  /// because the even positions among them agree in one more low bit with each round.
  int kept_half() const {
    if ((2 << round) == line.size) return line.me % 2;
    const int even_member = line.me % 2 == 0 ? line.me : line.me + offset(round + 1);
    return wrap(even_member, line.size) >> (round + 1) & 1;
  }
};

void swing_from(Lane& lane, std::vector<Axis>& axes, std::size_t turn, BlockRange window) {
  if (window.count == 1) return;
  while (axes[turn % axes.size()].finished()) ++turn;
  Axis& axis = axes[turn % axes.size()];
  const int partner = axis.line[axis.line.me + axis.offset(axis.round)];
  const BlockRange kept = window.part(axis.kept_half(), 2);
  const BlockRange given = window.part(1 - axis.kept_half(), 2);
  ++axis.round;
  lane.add_round({send(partner, given), reduce(partner, kept)});
  swing_from(lane, axes, turn + 1, kept);
  lane.add_round({send(partner, kept), receive(partner, given)});
}

void fold_and_swing(Lane& lane, const Grid& grid, int rank, int port, BlockRange window,
                    std::vector<Axis> axes = {}) {
  const auto dimension = static_cast<int>(axes.size());
  if (dimension == grid.dimensions()) return swing_from(lane, axes, port, window);
  folded(lane, Team::along(grid, dimension, rank), window, [&](const Team& core) {
    axes.push_back({core, port < grid.dimensions() ? 1 : -1});
    fold_and_swing(lane, grid, rank, port, window, axes);
  });
}

Schedule swing_schedule(const Problem& problem, int rank) {
  const Grid& grid = *problem.grid;
  const int ports = 2 * grid.dimensions();
  Schedule schedule{.blocks = ports, .lanes = std::vector<Lane>(ports)};
  for (const unsigned side : grid.extents())
    schedule.blocks *= static_cast<int>(std::bit_floor(side));
  for (int port = 0; port < ports; ++port) {
    fold_and_swing(schedule.lanes[port], grid, rank, port, schedule.all().part(port, ports));
  }
  return schedule;
}

}  // namespace

Algorithm swing() {
  return {.name = "swing",
          .summary = "Halving-doubling with near partners on a grid, on all ports at once",
          .rounds = "2 log2 P",
          .bytes = "2B (P-1)/P",
          .collectives = {Collective::allreduce},
          .schedule = swing_schedule,
          .uses_grid = true};
}

}  // namespace gradex::comm
