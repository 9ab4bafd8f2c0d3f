#pragma once

#include "measure/dispatch/graph_runner.hpp"
#include "records/dispatch_result.hpp"
#include "records/timeline.hpp"

namespace gradex::measure {

/// How the ranks spent their time in a pass, and each task's share of the compute.
struct TimeBreakdown {
  records::WaitShares waiting;
  std::vector<records::TaskShare> tasks;
  std::string digest;
};

/// Collective.
TimeBreakdown breakdown_of(const comm::World& world, const Graph& graph, const Pass& pass);

/// The breakdown of the median pass. For an even count, the two middle passes are interpolated.
TimeBreakdown median_breakdown(std::span<const double> lengths,
                               std::span<const TimeBreakdown> breakdown);

/// This rank's compute and wait intervals, for the timeline.
std::vector<records::Span> spans_of(const Graph& graph, const Pass& pass);

}  // namespace gradex::measure
