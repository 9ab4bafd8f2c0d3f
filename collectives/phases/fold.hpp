#pragma once

#include <bit>

#include "collectives/phases.hpp"

namespace gradex::comm {

/// Reduces a team to a power of two, called the core. The first few positions form pairs. In each
/// pair, the even one sends its data to the odd one, stays idle, and receives the result at the
/// end.
class Fold {
 public:
  explicit Fold(const Team& team)
      : team_{team},
        core_size_{static_cast<int>(std::bit_floor(static_cast<unsigned>(team.size)))},
        pairs_{team.size - core_size_} {}

  bool is_idle() const { return paired() && team_.me % 2 == 0; }

  /// The ranks that stay active. An idle rank must not call this.
  Team core() const {
    return {core_size_, paired() ? team_.me / 2 : team_.me - pairs_,
            [*this](int position) { return team_[first_of(position + 1) - 1]; }};
  }

  /// A member of the core owns its idle partner's share as well as its own.
  Shares core_shares(const Shares& shares) const {
    return [*this, shares](int from, int to) { return shares(first_of(from), first_of(to)); };
  }

  /// The share of the idle rank in this rank's pair.
  BlockRange idle_share(const Shares& shares) const {
    return shares(team_.me & ~1, (team_.me & ~1) + 1);
  }

  void in(Lane& lane, Action arrival, BlockRange blocks) const {
    if (paired())
      lane.add_round({{is_idle() ? Action::send : arrival, team_[team_.me ^ 1], blocks}});
  }

  void out(Lane& lane, BlockRange blocks) const {
    const Action action = is_idle() ? Action::receive : Action::send;
    if (paired()) lane.add_round({{action, team_[team_.me ^ 1], blocks}});
  }

 private:
  bool paired() const { return team_.me < 2 * pairs_; }
  int first_of(int core_position) const { return core_position + std::min(core_position, pairs_); }

  Team team_;
  int core_size_;
  int pairs_;
};

/// Extends `core_allreduce(team)`, which needs a power of two, to a team of any size.
template <class Allreduce>
void folded(Lane& lane, const Team& team, BlockRange window, const Allreduce& core_allreduce) {
  const Fold fold{team};
  fold.in(lane, Action::reduce, window);
  if (!fold.is_idle()) core_allreduce(fold.core());
  fold.out(lane, window);
}

}  // namespace gradex::comm
