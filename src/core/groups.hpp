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

  /// Runs of `size` ranks; the last may be shorter.
  static Groups consecutive(int ranks, int size);

  /// Ranks with equal names share a group.
  static Groups by_name(std::span<const std::string> name_of_rank);

  int ranks() const { return static_cast<int>(group_of_.size()); }
  int count() const { return static_cast<int>(members_.size()); }
  int largest() const { return largest_; }
  int group_of(int rank) const { return group_of_[rank]; }
  int position_of(int rank) const { return position_of_[rank]; }
  std::span<const int> members(int group) const { return members_[group]; }
  std::span<const int> fellows(int rank) const { return members_[group_of_[rank]]; }

  /// Of these ranks alone, numbered by their place in the list.
  Groups among(std::span<const int> chosen) const;

  /// Whether no group spans two of `outer`.
  bool nested_in(const Groups& outer) const;

 private:
  std::vector<int> group_of_;
  std::vector<int> position_of_;
  std::vector<std::vector<int>> members_;
  int largest_ = 0;
};

}  // namespace gradex
