#pragma once

#include <span>

#include "core/text_table.hpp"
#include "records/dispatch_result.hpp"

namespace gradex::measure {

/// The names of the wait causes that apply to this row.
std::vector<std::string> wait_causes_of(const records::DispatchResult& row);

// These take the `dispatch` records of one run that have figures, the fastest first.
TextTable policy_table(std::span<const records::DispatchResult> rows);
/// Empty for one task.
TextTable share_table(std::span<const records::DispatchResult> rows);
std::vector<std::string> dispatch_verdict(std::span<const records::DispatchResult> rows);

/// Both tables and the verdict, for a terminal. Empty if a policy failed.
std::string dispatch_page(std::span<const records::DispatchResult> rows);

}  // namespace gradex::measure
