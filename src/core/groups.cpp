#include "core/groups.hpp"

#include <algorithm>
#include <unordered_map>

namespace gradex {

Groups::Groups(std::span<const int> label_of_rank) {
  std::unordered_map<int, int> group_of_label;
  for (const int label : label_of_rank) {
    const auto [entry, is_new] = group_of_label.try_emplace(label, count());
    if (is_new) members_.emplace_back();
    auto& members = members_[entry->second];
    position_of_.push_back(static_cast<int>(members.size()));
    members.push_back(ranks());
    group_of_.push_back(entry->second);
    largest_ = std::max(largest_, static_cast<int>(members.size()));
  }
}

Groups Groups::consecutive(int ranks, int size) {
  std::vector<int> labels(ranks);
  for (int rank = 0; rank < ranks; ++rank) labels[rank] = rank / size;
  return Groups{labels};
}

Groups Groups::by_name(std::span<const std::string> name_of_rank) {
  std::unordered_map<std::string_view, int> numbers;
  std::vector<int> labels;
  for (const auto& name : name_of_rank) {
    labels.push_back(numbers.try_emplace(name, static_cast<int>(numbers.size())).first->second);
  }
  return Groups{labels};
}

Groups Groups::restricted_to(std::span<const int> chosen) const {
  std::vector<int> labels;
  labels.reserve(chosen.size());
  for (const int rank : chosen) labels.push_back(group_of(rank));
  return Groups{labels};
}

bool Groups::nested_in(const Groups& outer) const {
  for (int rank = 0; rank < ranks(); ++rank) {
    if (outer.group_of(rank) != outer.group_of(own_group(rank).front())) return false;
  }
  return true;
}

}  // namespace gradex
