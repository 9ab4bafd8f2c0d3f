#pragma once

#include "core/units.hpp"
#include "records/io_result.hpp"

namespace gradex::records {

/// "25 MiB", or "a tensor" for no cap.
std::string bucket_text(std::size_t cap_bytes);
/// The larger half-width of the median's confidence interval, or "?" if there is no interval.
std::string format_margin(const Summary& time);

/// "ring", "auto (shared)" or "ps-central (7+1)".
std::string row_label(const AlgorithmRow& result);

/// "winner", "tie" or nothing.
std::string standing_mark(Standing standing);

/// "composed, cache half, capped at 500 MB/s, batch 400".
std::string io_case_text(const StorageRow& row);

inline constexpr std::string_view too_few_samples_note =
    "\nIntervals, winners and ties need -n 6 or more.\n";
inline constexpr std::string_view dedicated_servers_note =
    "\n(W+S) is W workers and S dedicated servers. Such a row sums fewer gradients, so it is\n"
    "not ranked if other rows have more workers.\n";

}  // namespace gradex::records
