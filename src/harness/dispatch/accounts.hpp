#pragma once

#include "harness/dispatch/passes.hpp"
#include "results/timeline.hpp"

namespace gradex {

/// Collective. Where the ranks' time went in a pass, and what each task got: the `waiting` and
/// `tasks` of a `dispatch` record.
Record accounts_of(const World& world, const Graph& graph, const Pass& pass);

/// Those of the median pass, whose waits lie between two passes' if the number is even.
Record middle_accounts(std::span<const double> lengths, std::span<const Record> accounts);

/// What this rank did and waited for.
std::vector<Span> spans_of(const Graph& graph, const Pass& pass);

}  // namespace gradex
