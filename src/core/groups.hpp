#pragma once

#include <span>
#include <string>
#include <vector>

namespace gradex {

/// A partition of the ranks. Groups are numbered by their lowest rank, and list ranks in order.
class Groups {
 public:
  /// Ranks with equal labels share a group.
  explicit Groups(std::span<const int> label_of_rank);

  /// Makes groups of `size` consecutive ranks. The last group may be smaller.
  static Groups consecutive(int ranks, int size);

  static Groups by_name(std::span<const std::string> name_of_rank);

  int ranks() const { return static_cast<int>(group_of_.size()); }
  int count() const { return static_cast<int>(members_.size()); }
  int largest() const { return largest_; }
  int group_of(int rank) const { return group_of_[rank]; }
  int position_of(int rank) const { return position_of_[rank]; }
  std::span<const int> members(int group) const { return members_[group]; }
  std::span<const int> own_group(int rank) const { return members_[group_of_[rank]]; }

  /// Returns the groups of the `chosen` ranks only, with `chosen[i]` renumbered as rank i.
  Groups restricted_to(std::span<const int> chosen) const;

  /// Returns whether every group lies within one group of `outer`.
  bool nested_in(const Groups& outer) const;

 private:
  std::vector<int> group_of_;
  std::vector<int> position_of_;
  std::vector<std::vector<int>> members_;
  int largest_ = 0;
};

}  // namespace gradex
