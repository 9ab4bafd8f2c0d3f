// The parts that algorithms are made of. Each appends one rank's steps to a lane, for a team
// working on a window of blocks.
#pragma once

#include "collectives/team.hpp"
#include "schedule/schedule.hpp"

namespace gradex {

/// The blocks that belong to positions `from` up to `to`.
using Shares = std::function<BlockRange(int from, int to)>;

inline Shares even_shares(BlockRange window, int size) {
  return [=](int from, int to) { return window.parts(from, to, size); };
}

// Around the ring. The window divides evenly, and position p owns its p-th part.
void ring_reduce_scatter(Lane& lane, const Team& team, BlockRange window);
void ring_allgather(Lane& lane, const Team& team, BlockRange window);
void ring_allreduce(Lane& lane, const Team& team, BlockRange window);

// With partners at power-of-two distances. Teams of other sizes fold their extra ranks in and out.
void doubling_allreduce(Lane& lane, const Team& team, BlockRange window);
void halving_reduce_scatter(Lane& lane, const Team& team, BlockRange window);
void doubling_allgather(Lane& lane, const Team& team, BlockRange window);
void halving_doubling_allreduce(Lane& lane, const Team& team, BlockRange window);

// Along a binomial tree, to or from position 0.
void binomial_reduce(Lane& lane, const Team& team, BlockRange window);
void binomial_broadcast(Lane& lane, const Team& team, BlockRange window);

// Everyone with everyone in one step. Sums run in the order of positions.
void direct_reduce_scatter(Lane& lane, const Team& team, const Shares& shares);
void direct_allgather(Lane& lane, const Team& team, const Shares& shares);

}  // namespace gradex
