#pragma once

#include <vector>

#include "core/random.hpp"
#include "workload/learner.hpp"

namespace gradex::workload {

/// Logistic regression on an unlimited stream of seeded samples, whose labels are drawn from a
/// hidden true model. Features share a common factor, as real ones do. That gives the loss one
/// steep direction, along which stale gradients overshoot.
class LogisticRegression final : public Learner {
 public:
  LogisticRegression(std::size_t features, int batch, std::uint64_t seed);

  std::size_t parameters() const override { return truth_.size(); }
  void differentiate(std::span<const float> at, int worker, std::uint64_t step,
                     std::span<float> gradient) const override;
  std::optional<double> loss(std::span<const float> at) const override;

  /// The loss of the true model, which training can only approach.
  double best_loss() const { return *loss(truth_); }

 private:
  /// Draws one sample into `features`, and returns its label.
  bool draw(Random& random, std::span<float> features) const;

  int batch_;
  std::uint64_t seed_;
  std::vector<float> truth_;
};

}  // namespace gradex::workload
