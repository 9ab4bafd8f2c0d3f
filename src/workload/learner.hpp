#pragma once

#include <cstdint>
#include <optional>
#include <span>

namespace gradex::workload {

/// A model that `train` can optimise. Its parameters start at zero.
class Learner {
 public:
  Learner() = default;
  Learner(const Learner&) = delete;
  Learner& operator=(const Learner&) = delete;
  virtual ~Learner() = default;

  virtual std::size_t parameters() const = 0;

  /// Computes the gradient of a worker's batch number `step`, which is the same in every run. On
  /// entry, `gradient` holds the result of that worker's previous call.
  virtual void differentiate(std::span<const float> at, int worker, std::uint64_t step,
                             std::span<float> gradient) const = 0;

  /// The loss on held-out data, or nothing if the learner only imitates a model's size.
  virtual std::optional<double> loss(std::span<const float> /*at*/) const { return std::nullopt; }
};

}  // namespace gradex::workload
