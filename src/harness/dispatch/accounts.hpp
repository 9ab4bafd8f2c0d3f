#pragma once

#include "harness/dispatch/passes.hpp"
#include "results/dispatch_result.hpp"
#include "results/timeline.hpp"

namespace gradex {

/// Where the ranks' time went in a pass, and what each task got.
struct PassAccounts {
  WaitShares waiting;
  std::vector<TaskShare> tasks;
  std::string digest;
};

/// Collective.
PassAccounts accounts_of(const World& world, const Graph& graph, const Pass& pass);

/// Those of the median pass, whose waits lie between two passes' if the number is even.
PassAccounts middle_accounts(std::span<const double> lengths,
                             std::span<const PassAccounts> accounts);

/// What this rank did and waited for.
std::vector<Span> spans_of(const Graph& graph, const Pass& pass);

}  // namespace gradex
