#pragma once

#include <string_view>

namespace gradex::measure {

inline constexpr double wanted_utilization = 0.9;
/// A wait for input below this fraction of a step can be explained by skew between the ranks.
inline constexpr double significant_wait = 0.03;

/// Names the bottleneck. The numbers are fractions of a step: compute, input wait, and read time.
constexpr std::string_view step_bottleneck(double computing, double waiting, double feeding,
                                           bool exchanges) {
  if (waiting > significant_wait) return feeding > 0 ? "storage" : "memory";
  if (computing + waiting >= wanted_utilization) return "compute";
  // Reading overlaps the exchange too, so storage can be saturated although no rank waits.
  if (feeding >= wanted_utilization) return "storage";
  return exchanges ? "exchange" : "compute";
}

}  // namespace gradex::measure
