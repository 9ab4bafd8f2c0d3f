#pragma once

#include <span>

#include "core/names.hpp"
#include "results/csv.hpp"
#include "results/table.hpp"

namespace gradex {

/// Why a rank's accelerator is idle. The last is by how much CPU work outlasts its compute time.
enum class WaitCause { dispatch, input, collective, finished, cpu };
inline constexpr EnumNames<WaitCause, 5> wait_cause_names{
    "cause", {"dispatch", "input", "collective", "finished", "cpu"}};

CsvLayout dispatch_columns();
/// Those that a `dispatch` record can have had.
std::vector<std::string> wait_causes_of(const Record& row);

// These take the `dispatch` records of one run that have figures, the fastest first.
TextTable policy_table(std::span<const Record> rows);
/// Empty for one task.
TextTable share_table(std::span<const Record> rows);
std::vector<std::string> dispatch_verdict(std::span<const Record> rows);

/// All three for a terminal. Empty if a policy failed.
std::string dispatch_page(std::span<const Record> rows);

}  // namespace gradex
