#include "workload/logistic.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace gradex::workload {
namespace {

constexpr int held_out_samples = 2048;
constexpr double true_logit_spread = 3;
/// The ratio of the variance along the common factor to that in any other direction.
constexpr double common_variance = 16;

double logit_of(std::span<const float> weights, std::span<const float> features) {
  return std::inner_product(weights.begin(), weights.end(), features.begin(), 0.0);
}

double sigmoid(double logit) { return 1 / (1 + std::exp(-logit)); }

/// A uniform random number with mean 0 and variance 1.
double centred(Random& random) { return (2 * random.fraction() - 1) * std::sqrt(3.0); }

}  // namespace

LogisticRegression::LogisticRegression(std::size_t features, int batch, std::uint64_t seed)
    : batch_{batch}, seed_{mix64(seed)}, truth_(features) {
  Random random{seed_};
  const double size = true_logit_spread / std::sqrt(static_cast<double>(features));
  for (float& weight : truth_) weight = static_cast<float>(size * centred(random));
}

bool LogisticRegression::draw(Random& random, std::span<float> features) const {
  const double common =
      centred(random) * std::sqrt((common_variance - 1) / static_cast<double>(features.size()));
  for (float& feature : features) feature = static_cast<float>(common + centred(random));
  return random.fraction() < sigmoid(logit_of(truth_, features));
}

void LogisticRegression::differentiate(std::span<const float> at, int worker, std::uint64_t step,
                                       std::span<float> gradient) const {
  Random random{mix64(seed_ + 2 + worker) + step};
  std::vector<float> features(parameters());
  std::fill(gradient.begin(), gradient.end(), 0.0F);
  for (int sample = 0; sample < batch_; ++sample) {
    const double label = draw(random, features) ? 1 : 0;
    const auto slope = static_cast<float>((sigmoid(logit_of(at, features)) - label) / batch_);
    for (std::size_t i = 0; i < features.size(); ++i) gradient[i] += slope * features[i];
  }
}

std::optional<double> LogisticRegression::loss(std::span<const float> at) const {
  Random random{seed_ + 1};
  std::vector<float> features(parameters());
  double total = 0;
  for (int sample = 0; sample < held_out_samples; ++sample) {
    const double sign = draw(random, features) ? -1 : 1;
    const double against = sign * logit_of(at, features);
    total += std::max(against, 0.0) + std::log1p(std::exp(-std::abs(against)));
  }
  return total / held_out_samples;
}

}  // namespace gradex::workload
