#include "measure/train/gradient_audit.hpp"

#include <fmt/format.h>

#include <cmath>

namespace gradex::measure {

GradientAudit::GradientAudit(std::size_t parameters, double factor)
    : stride_{ceil_div<std::size_t>(parameters, 4096)},
      factor_{factor},
      residual_(ceil_div(parameters, stride_)),
      magnitude_(residual_.size()) {}

void GradientAudit::note_gradient(DataType type, const std::byte* gradient) {
  ++gradients_;
  for (std::size_t i = 0; i < residual_.size(); ++i) {
    const double change =
        factor_ * comm::load_element(type, gradient + i * stride_ * comm::size_of(type));
    residual_[i] += change;
    magnitude_[i] += std::abs(change);
  }
}

void GradientAudit::note_parameters(ElementRange range, std::span<const float> values) {
  for (std::size_t i = ceil_div(range.first, stride_); i * stride_ < range.end(); ++i) {
    residual_[i] -= values[i * stride_ - range.first];
  }
}

std::string GradientAudit::check(const comm::World& world, double slack) {
  world.sum_over_ranks(residual_);
  world.sum_over_ranks(magnitude_);
  world.sum_over_ranks({&gradients_, 1});
  // Each update rounds a parameter, which never exceeds the sum of the updates' magnitudes.
  const double rounding = (gradients_ + 2) * comm::unit_roundoff(DataType::f32) + slack;
  for (std::size_t i = 0; i < residual_.size(); ++i) {
    if (std::abs(residual_[i]) <= rounding * magnitude_[i]) continue;
    return fmt::format(
        "parameter {} is {:g} away from the sum of the {:.0f} gradients that workers sent",
        i * stride_, std::abs(residual_[i]), gradients_);
  }
  return "";
}

}  // namespace gradex::measure
