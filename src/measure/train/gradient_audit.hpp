#pragma once

#include "comm/reduce/data_type.hpp"
#include "comm/runtime/world.hpp"
#include "core/ranges.hpp"

namespace gradex::measure {

/// Checks that every gradient was applied exactly once. At evenly spaced indices, the updates that
/// the workers computed must add up to the final parameters.
class GradientAudit {
 public:
  GradientAudit(std::size_t parameters, double factor);

  void note_gradient(DataType type, const std::byte* gradient);
  /// Call this once for each parameter, on any rank that holds it.
  void note_parameters(ElementRange range, std::span<const float> values);

  /// Collective. Describes a parameter whose error is larger than rounding explains, or returns an
  /// empty string. `slack` is the relative error that the exchange's own sums may add.
  std::string check(const comm::World& world, double slack);

 private:
  std::size_t stride_;
  double factor_;
  std::vector<double> residual_;
  std::vector<double> magnitude_;
  double gradients_ = 0;
};

}  // namespace gradex::measure
