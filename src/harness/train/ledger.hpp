#pragma once

#include "core/ranges.hpp"
#include "reduce/data_type.hpp"
#include "runtime/world.hpp"

namespace gradex {

/// Proves from the parameters themselves that every gradient went into them exactly once: at evenly
/// spaced indices, what workers gave must add up to what the holders have.
class Ledger {
 public:
  Ledger(std::size_t parameters, double factor);

  void note_gradient(DataType type, const std::byte* gradient);
  /// Once for each parameter, on any rank.
  void note_parameters(ElementRange range, std::span<const float> values);

  /// Collective. Describes a parameter that is off by more than rounding explains. `slack` is the
  /// relative error of sums on the way.
  std::string audit(const World& world, double slack);

 private:
  std::size_t stride_;
  double factor_;
  std::vector<double> balance_;
  std::vector<double> turnover_;
  double gradients_ = 0;
};

}  // namespace gradex
