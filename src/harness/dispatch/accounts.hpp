#pragma once

#include "harness/dispatch/passes.hpp"
#include "results/dispatch_result.hpp"
#include "results/timeline.hpp"

namespace gradex {

/// How the ranks spent their time in a pass, and each task's share of the compute.
struct PassAccounts {
  WaitShares waiting;
  std::vector<TaskShare> tasks;
  std::string digest;
};

/// Collective.
PassAccounts accounts_of(const World& world, const Graph& graph, const Pass& pass);

/// The breakdown of the median pass. For an even count, the two middle passes are interpolated.
PassAccounts middle_accounts(std::span<const double> lengths,
                             std::span<const PassAccounts> accounts);

/// This rank's compute and wait intervals, for the timeline.
std::vector<Span> spans_of(const Graph& graph, const Pass& pass);

}  // namespace gradex
