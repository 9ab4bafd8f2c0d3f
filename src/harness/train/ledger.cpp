#include "harness/train/ledger.hpp"

#include <fmt/format.h>

#include <cmath>

namespace gradex {

Ledger::Ledger(std::size_t parameters, double factor)
    : stride_{ceil_div<std::size_t>(parameters, 4096)},
      factor_{factor},
      balance_(ceil_div(parameters, stride_)),
      turnover_(balance_.size()) {}

void Ledger::note_gradient(DataType type, const std::byte* gradient) {
  ++gradients_;
  for (std::size_t i = 0; i < balance_.size(); ++i) {
    const double change = factor_ * load_element(type, gradient + i * stride_ * size_of(type));
    balance_[i] += change;
    turnover_[i] += std::abs(change);
  }
}

void Ledger::note_parameters(ElementRange range, std::span<const float> values) {
  for (std::size_t i = ceil_div(range.first, stride_); i * stride_ < range.end(); ++i) {
    balance_[i] -= values[i * stride_ - range.first];
  }
}

std::string Ledger::audit(const World& world, double slack) {
  world.sum_over_ranks(balance_);
  world.sum_over_ranks(turnover_);
  world.sum_over_ranks({&gradients_, 1});
  // Each update rounds a parameter, which never exceeds the sum of the updates' magnitudes.
  const double rounding = (gradients_ + 2) * unit_roundoff(DataType::f32) + slack;
  for (std::size_t i = 0; i < balance_.size(); ++i) {
    if (std::abs(balance_[i]) <= rounding * turnover_[i]) continue;
    return fmt::format(
        "parameter {} is {:g} away from the sum of the {:.0f} gradients that workers sent",
        i * stride_, std::abs(balance_[i]), gradients_);
  }
  return "";
}

}  // namespace gradex
