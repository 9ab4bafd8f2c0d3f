#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace gradex::measure {

/// Counts of small whole numbers, in bounded memory: the last bin also takes all larger ones.
struct Histogram {
  static constexpr std::size_t max_bins = 1024;

  std::vector<double> counts = std::vector<double>(max_bins);
  double largest = 0;

  void add(std::uint64_t value) {
    ++counts[std::min<std::uint64_t>(value, max_bins - 1)];
    largest = std::max(largest, static_cast<double>(value));
  }

  /// The counts, up to the last non-empty bin.
  std::vector<long long> bins() const {
    return {counts.begin(),
            counts.begin() + std::min(static_cast<std::size_t>(largest) + 1, max_bins)};
  }
};

}  // namespace gradex::measure
