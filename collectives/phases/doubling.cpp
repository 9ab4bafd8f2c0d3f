#include "collectives/phases/fold.hpp"

namespace gradex::comm {
namespace {

/// The shares of the aligned run of `width` positions around `position`.
BlockRange around(const Shares& shares, int position, int width) {
  const int first = position & -width;
  return shares(first, first + width);
}

void recursive_halving(Lane& lane, const Team& team, const Shares& shares) {
  for (int distance = team.size / 2; distance >= 1; distance /= 2) {
    const int partner = team.me ^ distance;
    lane.add_round({send(team[partner], around(shares, partner, distance)),
                    reduce(team[partner], around(shares, team.me, distance))});
  }
}

void recursive_doubling(Lane& lane, const Team& team, const Shares& shares) {
  for (int distance = 1; distance < team.size; distance *= 2) {
    const int partner = team.me ^ distance;
    lane.add_round({send(team[partner], around(shares, team.me, distance)),
                    receive(team[partner], around(shares, partner, distance))});
  }
}

Team bit_reversed(const Team& team) {
  const auto reversed = [size = team.size](int position) {
    int result = 0;
    for (int bit = 1; bit < size; bit *= 2) result = 2 * result + ((position & bit) != 0 ? 1 : 0);
    return result;
  };
  return {team.size, reversed(team.me), [=](int position) { return team[reversed(position)]; }};
}

}  // namespace

void doubling_allreduce(Lane& lane, const Team& team, BlockRange window) {
  folded(lane, team, window, [&](const Team& core) {
    for (int distance = 1; distance < core.size; distance *= 2) {
      const int partner = core[core.me ^ distance];
      lane.add_round({send(partner, window), reduce(partner, window)});
    }
  });
}

void halving_reduce_scatter(Lane& lane, const Team& team, BlockRange window) {
  const Fold fold{team};
  const Shares shares = even_shares(window, team.size);
  fold.in(lane, Action::reduce, window);
  if (!fold.is_idle()) recursive_halving(lane, fold.core(), fold.core_shares(shares));
  fold.out(lane, fold.idle_share(shares));
}

void doubling_allgather(Lane& lane, const Team& team, BlockRange window) {
  const Fold fold{team};
  const Shares shares = even_shares(window, team.size);
  fold.in(lane, Action::receive, fold.idle_share(shares));
  if (!fold.is_idle()) recursive_doubling(lane, fold.core(), fold.core_shares(shares));
  fold.out(lane, window);
}

void halving_doubling_allreduce(Lane& lane, const Team& team, BlockRange window) {
  folded(lane, team, window, [&](const Team& core) {
    // Any rank may hold any part midway, so the longest messages can go to the nearest partner.
    const Team nearest_first = bit_reversed(core);
    recursive_halving(lane, nearest_first, even_shares(window, core.size));
    recursive_doubling(lane, nearest_first, even_shares(window, core.size));
  });
}

}  // namespace gradex::comm
