#pragma once

#include <cstdint>
#include <utility>
#include <vector>

namespace gradex {

/// The SplitMix64 hash, in which nearby inputs give unrelated outputs.
constexpr std::uint64_t mix64(std::uint64_t value) {
  value += 0x9e3779b97f4a7c15;
  value = (value ^ (value >> 30)) * 0xbf58476d1ce4e5b9;
  value = (value ^ (value >> 27)) * 0x94d049bb133111eb;
  return value ^ (value >> 31);
}

/// A random number generator that gives the same sequence for a seed on every platform, which
/// std::shuffle and the standard distributions do not guarantee.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_{mix64(seed)} {}

  std::uint64_t below(std::uint64_t limit) { return mix64(state_++) % limit; }

  /// Returns a uniform value in [0, 1).
  double fraction() { return static_cast<double>(mix64(state_++) >> 11) * 0x1p-53; }

  template <class T>
  void shuffle(std::vector<T>& items) {
    for (auto left = items.size(); left > 1; --left) std::swap(items[left - 1], items[below(left)]);
  }

 private:
  std::uint64_t state_;
};

}  // namespace gradex
