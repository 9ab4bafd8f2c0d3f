#pragma once

#include "results/row.hpp"

namespace gradex {

/// At least three significant digits, down to thousandths.
std::string format_figure(double value);
std::string format_ratio(double value);
std::string format_percent(double share);

/// Formats a rate in decimal bytes, like "500 MB/s".
std::string format_byte_rate(double bytes_per_second);
/// "25 MiB", or "a tensor" for no cap.
std::string bucket_text(std::size_t cap_bytes);
/// The larger half-width of the median's confidence interval, or "?" if there is no interval.
std::string format_margin(const Summary& time);

/// "ring", "auto (shared)" or "ps-central (7+1)".
std::string row_label(const AlgorithmRow& result);

/// "winner", "tie" or nothing.
std::string standing_mark(Standing standing);

inline constexpr std::string_view too_few_samples_note =
    "\nIntervals, winners and ties need -n 6 or more.\n";
inline constexpr std::string_view dedicated_servers_note =
    "\n(W+S) is W workers and S dedicated servers. Such a row sums fewer gradients, so it is\n"
    "not ranked if other rows have more workers.\n";

}  // namespace gradex
