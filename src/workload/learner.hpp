#pragma once

#include <cstdint>
#include <optional>
#include <span>

namespace gradex {

/// What is trained. Parameters start at zero.
class Learner {
 public:
  Learner() = default;
  Learner(const Learner&) = delete;
  Learner& operator=(const Learner&) = delete;
  virtual ~Learner() = default;

  virtual std::size_t parameters() const = 0;

  /// The gradient of a worker's batch number `step`, which is the same in every run. `gradient`
  /// comes back as that worker's last call left it.
  virtual void differentiate(std::span<const float> at, int worker, std::uint64_t step,
                             std::span<float> gradient) const = 0;

  /// On held-out data. Nothing for a learner that only stands in for a model's size.
  virtual std::optional<double> loss(std::span<const float> /*at*/) const { return std::nullopt; }
};

}  // namespace gradex
