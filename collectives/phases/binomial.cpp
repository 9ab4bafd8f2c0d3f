#include <bit>

#include "collectives/phases.hpp"

namespace gradex::comm {
namespace {

/// The distance to this position's parent. Its children lie at the powers of two below it.
int reach(const Team& team) {
  if (team.me != 0) return team.me & -team.me;
  return static_cast<int>(std::bit_ceil(static_cast<unsigned>(team.size)));
}

}  // namespace

void binomial_reduce(Lane& lane, const Team& team, BlockRange window) {
  for (int distance = 1; distance < reach(team); distance *= 2) {
    if (team.me + distance < team.size) lane.add_round({reduce(team[team.me + distance], window)});
  }
  if (team.me != 0) lane.add_round({send(team[team.me - reach(team)], window)});
}

void binomial_broadcast(Lane& lane, const Team& team, BlockRange window) {
  if (team.me != 0) lane.add_round({receive(team[team.me - reach(team)], window)});
  for (int distance = reach(team) / 2; distance >= 1; distance /= 2) {
    if (team.me + distance < team.size) lane.add_round({send(team[team.me + distance], window)});
  }
}

}  // namespace gradex::comm
