#pragma once

#include <string_view>

namespace gradex {

inline constexpr double wanted_utilization = 0.9;
/// Of a step. Below it, a wait is no more than the ranks' falling out of step.
inline constexpr double telling_wait = 0.03;

/// Shares of a step: compute, the wait for input, and what storage alone would take to feed it.
constexpr std::string_view bound_of(double computing, double waiting, double feeding,
                                    bool exchanges) {
  if (waiting > telling_wait) return feeding > 0 ? "storage" : "memory";
  if (computing + waiting >= wanted_utilization) return "compute";
  // Readers work during the exchange too, so storage may be at its limit with nobody waiting.
  if (feeding >= wanted_utilization) return "storage";
  return exchanges ? "exchange" : "compute";
}

}  // namespace gradex
