// HammingMesh's allreduce (Hoefler et al.): two rings through all ranks that share no link, each
// run in both directions on a quarter of the vector. That minimises the bytes on every port, so it
// suits the longest vectors. A line, or a grid of 2 by an odd number, has only one such ring.
// Scratch: one message per lane.
#include "collectives/algorithm.hpp"
#include "collectives/phases.hpp"
#include "collectives/phases/cycles.hpp"

namespace gradex::comm {
namespace {

Schedule hamiltonian_schedule(const Problem& problem, int rank) {
  const Grid& grid = *problem.grid;
  const std::vector<Cycle>& cycles = disjoint_cycles(grid.extents());
  const int ports = 2 * static_cast<int>(cycles.size());
  Schedule schedule{.blocks = ports * grid.ranks(), .lanes = std::vector<Lane>(ports)};
  int port = 0;
  for (const Cycle& cycle : cycles) {
    const Team ring{grid.ranks(), cycle.place_of_cell[grid.cell_of(rank)],
                    [&](int place) { return grid.rank_in(cycle.cells[place]); }};
    for (const Team& way : {ring, ring.reversed()}) {
      ring_allreduce(schedule.lanes[port], way, schedule.all().part(port, ports));
      ++port;
    }
  }
  return schedule;
}

}  // namespace

Algorithm hamiltonian() {
  return {.name = "hamiltonian",
          .summary = "Two edge-disjoint rings through a grid, each run both ways",
          .rounds = "2 (P-1)",
          .bytes = "2B (P-1)/P",
          .collectives = {Collective::allreduce},
          .schedule = hamiltonian_schedule,
          .uses_grid = true,
          .max_grid_dimensions = 2};
}

}  // namespace gradex::comm
