#pragma once

#include <span>
#include <string>
#include <vector>

#include "measure/probe/probe_topology.hpp"

namespace gradex::measure {

/// The time of one flow. All flows transfer the same number of bytes.
struct FlowTime {
  Flow flow;
  double median;
  double low;  ///< The lower bound of the median's confidence interval.
};

struct Finding {
  std::string subject;                    ///< "host", "link" or "rank".
  std::string part;                       ///< "n3", "leaf0-spine1", "the uplinks of leaf0".
  std::string direction;                  ///< Empty if both directions are slow.
  std::vector<int> ends;                  ///< The slow end, or the ends at or behind the link.
  std::vector<std::string> alternatives;  ///< Other parts that carry exactly the same flows.
  double slowdown;
  int flows;  ///< The number of slow flows that this finding explains.
};

/// Returns each flow's time divided by the healthy time, the 10th percentile of comparable flows.
/// The result is 0 unless the flow's whole interval is at least `least_slowdown` times slower.
std::vector<double> slowdowns(const ProbeTopology& topology, std::span<const FlowTime> times,
                              double least_slowdown);

/// Returns the parts that explain the slow flows, starting with the one that explains the most.
std::vector<Finding> diagnose(const ProbeTopology& topology, std::span<const FlowTime> times,
                              double least_slowdown);

}  // namespace gradex::measure
