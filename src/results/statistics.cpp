#include "results/statistics.hpp"

#include <algorithm>
#include <cmath>

#include "core/ranges.hpp"

namespace gradex {
namespace {

/// The chance of exactly `heads` in `tosses` of a coin.
double binomial(std::size_t tosses, std::size_t heads, double chance = 0.5) {
  const auto log_factorial = [](std::size_t n) { return std::lgamma(static_cast<double>(n + 1)); };
  return std::exp(log_factorial(tosses) - log_factorial(heads) - log_factorial(tosses - heads) +
                  static_cast<double>(heads) * std::log(chance) +
                  static_cast<double>(tosses - heads) * std::log(1 - chance));
}

/// The most of `n` samples that may well lie above the true 99th percentile.
std::size_t most_in_tail(std::size_t n) {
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

  // Leaving out `skipped` samples at each end misses the median if no more than that lie beyond it.
  std::size_t skipped = 0;
  double level = 1 - 2 * binomial(n, 0);
  while (2 * (skipped + 1) < n && level - 2 * binomial(n, skipped + 1) >= Summary::wanted_level) {
    level -= 2 * binomial(n, ++skipped);
  }
  return {.samples = n,
          .median = (samples[(n - 1) / 2] + samples[n / 2]) / 2,
          .min = samples.front(),
          .p99 = samples[ceil_div<std::size_t>(99 * n, 100) - 1],
          .p99_low = samples[n - 1 - most_in_tail(n)],
          .ci_low = samples[skipped],
          .ci_high = samples[n - 1 - skipped],
          .ci_level = std::max(level, 0.0)};
}

double geometric_mean(std::span<const double> values) {
  double total = 0;
  for (const double value : values) total += std::log(value);
  return std::exp(total / static_cast<double>(values.size()));
}

}  // namespace gradex
