#pragma once

#include <span>
#include <vector>

namespace gradex::records {

struct Summary {
  static constexpr double wanted_level = 0.95;

  std::size_t samples = 0;
  double median = 0;
  double min = 0;
  double p99 = 0;
  double p99_low = 0;  ///< The lower end of p99's 95% interval. An upper end needs 368 samples.
  /// Order statistics around the median, which assume no distribution.
  double ci_low = 0;
  double ci_high = 0;
  /// The chance that the interval holds the true median: 0.95 or more from 6 samples up.
  double ci_level = 0;
  /// Throughput uses the mean, which includes outliers. The margin is half of its 95% interval.
  double mean = 0;
  double mean_margin = 0;

  /// A time that was not sampled, such as a prediction.
  static Summary single(double time) { return {0, time, time, time, time, time, time, 0, time, 0}; }

  bool is_confident() const { return ci_level >= wanted_level; }
};

/// Needs at least one sample.
Summary summarize(std::vector<double> samples);

double geometric_mean(std::span<const double> values);

}  // namespace gradex::records
