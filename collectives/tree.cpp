// The double binary tree of Sanders, Speck and Traeff. Each of two trees reduces and broadcasts
// half of the vector. The leaves of one are the inner vertices of the other, so every rank's link
// is used. Segments are pipelined, which suits long vectors on many ranks. Scratch: two messages
// per tree.
#include <bit>

#include "collectives/algorithm.hpp"
#include "collectives/team.hpp"

namespace gradex::comm {
namespace {

struct TreeNeighbours {
  std::optional<int> parent;
  std::vector<int> children;
};

/// Position 0 is the root and has one child. The rest form an in-order tree with odd leaves.
TreeNeighbours neighbours_in(const Team& team) {
  const int me = team.me;
  TreeNeighbours neighbours;
  int reach = static_cast<int>(std::bit_ceil(static_cast<unsigned>(team.size)));
  if (me != 0) {
    reach = me & -me;
    const int above = (me - reach) | (2 * reach);
    neighbours.parent = team[above < team.size ? above : me - reach];
    if (reach > 1) neighbours.children.push_back(team[me - reach / 2]);
  }
  int right = reach / 2;
  while (right > 0 && me + right >= team.size) right /= 2;
  if (right > 0) neighbours.children.push_back(team[me + right]);
  return neighbours;
}

/// Keeps the root and shifts the other ranks by one, which swaps leaves and inner vertices.
Team shifted(const Team& team) {
  const auto moved = [others = team.size - 1](int position, int by) {
    return position == 0 ? 0 : 1 + wrap(position - 1 + by, others);
  };
  return {team.size, moved(team.me, -1), [=](int position) { return team[moved(position, 1)]; }};
}

void up_and_down(Lane& lane, const TreeNeighbours& neighbours, BlockRange half, bool sums) {
  const auto with_children = [&](Action action) {
    std::vector<Transfer> transfers;
    for (const int child : neighbours.children) transfers.push_back({action, child, half});
    lane.add_round(std::move(transfers));
  };
  if (sums) with_children(Action::reduce);
  if (sums && neighbours.parent) lane.add_round({send(*neighbours.parent, half)});
  if (neighbours.parent) lane.add_round({receive(*neighbours.parent, half)});
  with_children(Action::send);
}

Schedule tree_schedule(const Problem& problem, int rank) {
  const Team team = Team::everyone(problem.ranks(), rank).starting_at(problem.root);
  const auto height = static_cast<int>(std::bit_width(static_cast<unsigned>(team.size)));
  Schedule schedule{.blocks = 2, .lanes = std::vector<Lane>(2), .pipeline_depth = 2 * height};
  const bool sums = problem.collective == Collective::allreduce;
  up_and_down(schedule.lanes[0], neighbours_in(team), {0, 1}, sums);
  up_and_down(schedule.lanes[1], neighbours_in(shifted(team)), {1, 1}, sums);
  return schedule;
}

}  // namespace

Algorithm tree() {
  return {.name = "tree",
          .summary = "Double binary tree, pipelined",
          .rounds = "2 log2 P",
          .bytes = "2B",
          .collectives = {Collective::allreduce, Collective::broadcast},
          .schedule = tree_schedule};
}

}  // namespace gradex::comm
