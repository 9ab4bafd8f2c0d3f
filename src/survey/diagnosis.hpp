#pragma once

#include <span>
#include <string>
#include <vector>

#include "survey/terrain.hpp"

namespace gradex {

/// The same bytes, timed on every flow.
struct FlowTime {
  Flow flow;
  double median;
  double low;  ///< Of the median's interval.
};

struct Finding {
  std::string subject;                    ///< "host", "link" or "rank".
  std::string part;                       ///< "n3", "leaf0-spine1", "the uplinks of leaf0".
  std::string direction;                  ///< Empty where both are slow.
  std::vector<int> ends;                  ///< The slow one, or those at or behind the link.
  std::vector<std::string> alternatives;  ///< Parts that the same flows cross, and no others.
  double slowdown;
  int flows;  ///< The slow ones that it explains.
};

/// Each flow's time over that of a healthy one: the fastest tenth of its like. It is 0 unless the
/// whole interval is at least `least_slowdown` times that.
std::vector<double> slowdowns(const Terrain& terrain, std::span<const FlowTime> times,
                              double least_slowdown);

/// The fewest parts that explain the slow flows, the one that explains most first. A part is blamed
/// only if nine in ten of all its flows are slow.
std::vector<Finding> diagnose(const Terrain& terrain, std::span<const FlowTime> times,
                              double least_slowdown);

}  // namespace gradex
