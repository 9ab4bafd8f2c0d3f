#pragma once

#include <chrono>
#include <cstddef>
#include <string>
#include <string_view>

namespace gradex {

using Seconds = std::chrono::duration<double>;
using Clock = std::chrono::steady_clock;

inline constexpr std::size_t KiB = 1024;
inline constexpr std::size_t MiB = KiB * KiB;
inline constexpr std::size_t GiB = KiB * MiB;

/// Returns bytes, up to 1 PiB. "64K" and "64KiB" use powers of 1024, and "64KB" powers of 1000.
std::size_t parse_size(std::string_view text);

/// Parses "80ns", "1.5us", "10ms", "2s", "5min" or "1h". Only zero may be written without a unit.
Seconds parse_time(std::string_view text);

/// Returns bytes per second, from "400Gb/s", "400Gbps", "400gbit" or "50GB/s".
double parse_rate(std::string_view text);

int parse_int(std::string_view text, int least, int most);
double parse_number(std::string_view text);

/// Uses the largest unit that divides the size exactly, as in "64 KiB" or "1000 B".
std::string format_exact_size(std::size_t bytes);

/// These round to three significant digits, as in "1.5 GiB", "12.3 us" and "400 Gb/s".
std::string format_size(std::size_t bytes);
std::string format_time(Seconds time);
std::string format_microseconds(double microseconds);
std::string format_rate(double bytes_per_second);

/// At least three significant digits, down to thousandths.
std::string format_figure(double value);
std::string format_ratio(double value);
std::string format_percent(double share);
/// Formats a rate in decimal bytes, like "500 MB/s".
std::string format_byte_rate(double bytes_per_second);

}  // namespace gradex
