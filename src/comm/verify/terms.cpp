#include "comm/verify/terms.hpp"

#include <algorithm>

#include "core/random.hpp"

namespace gradex::comm {

std::size_t Terms::Hash::operator()(const Sum& sum) const {
  return mix64(mix64(sum.left) + sum.right);
}

Term Terms::add(Term a, Term b, bool rounded) {
  const Sum sum{std::min(a, b), std::max(a, b), rounded};
  const auto [entry, is_new] = known_.try_emplace(sum, -1 - static_cast<Term>(sums_.size()));
  if (is_new) sums_.push_back(sum);
  return entry->second;
}

std::vector<Terms::Origin> Terms::origins(Term term, std::size_t limit) const {
  std::vector<Origin> found;
  for (std::vector<Term> open{term}; !open.empty() && found.size() < limit;) {
    const Term next = open.back();
    open.pop_back();
    if (next < 0) {
      open.push_back(sums_[-1 - next].left);
      open.push_back(sums_[-1 - next].right);
    } else if (next != unwritten) {
      found.push_back({static_cast<int>(next >> 31), static_cast<int>(next & INT32_MAX)});
    }
  }
  return found;
}

}  // namespace gradex::comm
