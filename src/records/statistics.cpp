#include "records/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/ranges.hpp"

// Summary statistics of timing samples. The confidence intervals of the median and the 99th
// percentile are distribution-free: the number of samples beyond a true quantile is binomial, which
// selects the order statistics that bound it. The interval of the mean uses Student's t.

namespace gradex::records {
namespace {

/// The binomial probability of exactly `successes` in `trials`.
double binomial(std::size_t trials, std::size_t successes, double chance = 0.5) {
  const auto log_factorial = [](std::size_t n) { return std::lgamma(static_cast<double>(n + 1)); };
  return std::exp(log_factorial(trials) - log_factorial(successes) -
                  log_factorial(trials - successes) +
                  static_cast<double>(successes) * std::log(chance) +
                  static_cast<double>(trials - successes) * std::log(1 - chance));
}

/// The 97.5% upper bound on how many of `n` samples lie above the true 99th percentile.
std::size_t max_in_tail(std::size_t n) {
  std::size_t above = 0;
  double level = binomial(n, 0, 0.01);
  while (above + 1 < n && level < (1 + Summary::wanted_level) / 2)
    level += binomial(n, ++above, 0.01);
  return above;
}

}  // namespace

Summary summarize(std::vector<double> samples) {
  std::sort(samples.begin(), samples.end());
  const std::size_t n = samples.size();

  // The interval omits `skipped` samples at each end. It misses the true median if at most that
  // many samples lie on one side of the median.
  std::size_t skipped = 0;
  double level = 1 - 2 * binomial(n, 0);
  while (2 * (skipped + 1) < n && level - 2 * binomial(n, skipped + 1) >= Summary::wanted_level) {
    level -= 2 * binomial(n, ++skipped);
  }
  const auto count = static_cast<double>(n);
  const double mean = std::accumulate(samples.begin(), samples.end(), 0.0) / count;
  double squares = 0;
  for (const double sample : samples) squares += (sample - mean) * (sample - mean);
  // Student's t, to within 2% from 5 samples up.
  const double freedom = std::max(count - 1, 1.0);
  const double quantile = 1.96 + 2.37 / freedom + 2.82 / (freedom * freedom);
  return {.samples = n,
          .median = (samples[(n - 1) / 2] + samples[n / 2]) / 2,
          .min = samples.front(),
          .p99 = samples[ceil_div<std::size_t>(99 * n, 100) - 1],
          .p99_low = samples[n - 1 - max_in_tail(n)],
          .ci_low = samples[skipped],
          .ci_high = samples[n - 1 - skipped],
          .ci_level = std::max(level, 0.0),
          .mean = mean,
          .mean_margin = quantile * std::sqrt(squares / freedom / count)};
}

double geometric_mean(std::span<const double> values) {
  double total = 0;
  for (const double value : values) total += std::log(value);
  return std::exp(total / static_cast<double>(values.size()));
}

}  // namespace gradex::records
