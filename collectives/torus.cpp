// The bucket algorithm on a torus: a ring reduce-scatter along each dimension in turn, then the
// allgathers in reverse. Each lane starts with a different dimension and direction, so all ports
// work at once. It takes far fewer rounds than one ring through all ranks. Scratch: one message per
// lane.
#include "collectives/algorithm.hpp"
#include "collectives/phases.hpp"

namespace gradex::comm {
namespace {

void sweep_dimensions(Lane& lane, std::span<const Team> lines, BlockRange window) {
  if (lines.empty()) return;
  const Team& line = lines.front();
  ring_reduce_scatter(lane, line, window);
  sweep_dimensions(lane, lines.subspan(1), window.part(line.me, line.size));
  ring_allgather(lane, line, window);
}

Schedule torus_schedule(const Problem& problem, int rank) {
  const Grid& grid = *problem.grid;
  const int dimensions = grid.dimensions();
  const int ports = 2 * dimensions;
  Schedule schedule{.blocks = ports * grid.ranks(), .lanes = std::vector<Lane>(ports)};
  for (int port = 0; port < ports; ++port) {
    std::vector<Team> lines;
    for (int turn = 0; turn < dimensions; ++turn) {
      const Team line = Team::along(grid, (port + turn) % dimensions, rank);
      lines.push_back(port < dimensions ? line : line.reversed());
    }
    sweep_dimensions(schedule.lanes[port], lines, schedule.all().part(port, ports));
  }
  return schedule;
}

}  // namespace

Algorithm torus() {
  return {.name = "torus",
          .summary = "Rings along each dimension of a grid in turn, on all ports at once",
          .rounds = "2 sum(side - 1)",
          .bytes = "2B (P-1)/P",
          .collectives = {Collective::allreduce},
          .schedule = torus_schedule,
          .uses_grid = true};
}

}  // namespace gradex::comm
