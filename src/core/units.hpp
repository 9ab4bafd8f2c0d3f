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

/// Bytes. "64K" and "64KiB" are powers of 1024, "64KB" of 1000. At most 1 PiB.
std::size_t parse_size(std::string_view text);

/// "80ns", "1.5us", "10ms", "2s", "5min", "1h". Only zero may lack a unit.
Seconds parse_time(std::string_view text);

/// Bytes a second, from "400Gb/s", "400Gbps", "400gbit" or "50GB/s".
double parse_rate(std::string_view text);

int parse_int(std::string_view text, int least, int most);
double parse_number(std::string_view text);

/// "64 KiB", or the plain byte count where no unit divides it.
std::string format_exact_size(std::size_t bytes);

/// Three significant digits: "1.5 GiB", "12.3 us", "400 Gb/s".
std::string format_size(std::size_t bytes);
std::string format_time(Seconds time);
std::string format_microseconds(double microseconds);
std::string format_rate(double bytes_per_second);

}  // namespace gradex
