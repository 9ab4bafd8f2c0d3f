#pragma once

#include <bit>

#include "collectives/phases.hpp"

namespace gradex {

/// Cuts a team down to a power of two. Of each of the first few pairs of positions, the even one
/// hands its work to the odd one, sits out, and gets its result back.
class Fold {
 public:
  explicit Fold(const Team& team)
      : team_{team},
        core_size_{static_cast<int>(std::bit_floor(static_cast<unsigned>(team.size)))},
        pairs_{team.size - core_size_} {}

  bool sits_out() const { return paired() && team_.me % 2 == 0; }

  /// Those who stay. Not for a rank that sits out.
  Team core() const {
    return {core_size_, paired() ? team_.me / 2 : team_.me - pairs_,
            [*this](int position) { return team_[first_of(position + 1) - 1]; }};
  }

  /// A member of the core stands for its own share and its partner's.
  Shares core_shares(const Shares& shares) const {
    return [*this, shares](int from, int to) { return shares(first_of(from), first_of(to)); };
  }

  /// The share of the one in this rank's pair who sits out.
  BlockRange idle_share(const Shares& shares) const {
    return shares(team_.me & ~1, (team_.me & ~1) + 1);
  }

  void in(Lane& lane, Action arrival, BlockRange blocks) const {
    if (paired()) lane.step({{sits_out() ? Action::send : arrival, team_[team_.me ^ 1], blocks}});
  }

  void out(Lane& lane, BlockRange blocks) const {
    const Action action = sits_out() ? Action::receive : Action::send;
    if (paired()) lane.step({{action, team_[team_.me ^ 1], blocks}});
  }

 private:
  bool paired() const { return team_.me < 2 * pairs_; }
  int first_of(int core_position) const { return core_position + std::min(core_position, pairs_); }

  Team team_;
  int core_size_;
  int pairs_;
};

/// Makes an allreduce for powers of two, `core_allreduce(team)`, serve a team of any size.
template <class Allreduce>
void folded(Lane& lane, const Team& team, BlockRange window, const Allreduce& core_allreduce) {
  const Fold fold{team};
  fold.in(lane, Action::reduce, window);
  if (!fold.sits_out()) core_allreduce(fold.core());
  fold.out(lane, window);
}

}  // namespace gradex
