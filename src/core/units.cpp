#include "core/units.hpp"

#include <array>
#include <charconv>
#include <cmath>
#include <optional>
#include <span>

#include "core/errors.hpp"
#include "core/text.hpp"

namespace gradex {
namespace {

struct Quantity {
  double number;
  std::string_view unit;
};

std::optional<Quantity> read_quantity(std::string_view text) {
  text = trim(text);
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc{} || !std::isfinite(number) || std::signbit(number)) return std::nullopt;
  return Quantity{number, trim(text.substr(end - text.data()))};
}

/// Removes a leading k, M, G, T or P and returns its power (1 to 5), or 0 if there is none.
int take_prefix(std::string_view& unit) {
  if (unit.empty()) return 0;
  const auto index = std::string_view{"kmgtp"}.find(lower(unit).front());
  if (index == std::string_view::npos) return 0;
  unit.remove_prefix(1);
  return static_cast<int>(index) + 1;
}

std::optional<double> size_scale(std::string_view unit) {
  const int power = take_prefix(unit);
  const std::string rest = lower(unit);
  if (rest == "b") return std::pow(1000.0, power);
  if (rest.empty() || (power > 0 && (rest == "ib" || rest == "i"))) return std::pow(1024.0, power);
  return std::nullopt;
}

std::optional<double> rate_scale(std::string_view unit) {
  const double prefix = std::pow(1000.0, take_prefix(unit));
  const std::string rest = lower(unit);
  if (rest == "bit" || rest == "bit/s") return prefix / 8;
  if (rest == "b/s" || rest == "bps") return unit.front() == 'B' ? prefix : prefix / 8;
  return std::nullopt;
}

std::string format_three_digits(double value, double step,
                                std::span<const std::string_view> units) {
  std::size_t unit = 0;
  for (; value >= step - 0.5 && unit + 1 < units.size(); ++unit) value /= step;
  if (value >= 999.5) return fmt::format("{:.0f} {}", value, units[unit]);
  return fmt::format("{:.3g} {}", value, units[unit]);
}

constexpr std::array<std::string_view, 6> size_units{"B", "KiB", "MiB", "GiB", "TiB", "PiB"};

}  // namespace

std::size_t parse_size(std::string_view text) {
  const auto quantity = read_quantity(text);
  const auto scale = quantity ? size_scale(quantity->unit) : std::nullopt;
  if (!scale) fail("'{}' is not a size; write it like 4096, 64K, 25MiB or 1GB", text);
  const double bytes = quantity->number * *scale;
  if (bytes > static_cast<double>(GiB * MiB)) fail("'{}' is past the limit of 1 PiB", text);
  if (*scale == 1 && bytes != std::floor(bytes)) fail("'{}' is not a whole number of bytes", text);
  return static_cast<std::size_t>(std::llround(bytes));
}

Seconds parse_time(std::string_view text) {
  constexpr std::array<std::pair<std::string_view, double>, 8> units{{{"ns", 1e-9},
                                                                      {"us", 1e-6},
                                                                      {"\u00b5s", 1e-6},
                                                                      {"\u03bcs", 1e-6},
                                                                      {"ms", 1e-3},
                                                                      {"s", 1},
                                                                      {"min", 60},
                                                                      {"h", 3600}}};
  if (const auto quantity = read_quantity(text)) {
    if (quantity->number == 0 && quantity->unit.empty()) return Seconds{0};
    for (const auto& [unit, seconds] : units) {
      if (lower(quantity->unit) == unit && std::isfinite(quantity->number * seconds))
        return Seconds{quantity->number * seconds};
    }
  }
  fail("'{}' is not a time; write it with a unit, like 80ns, 1.5us, 10ms, 2s or 5min", text);
}

double parse_rate(std::string_view text) {
  const auto quantity = read_quantity(text);
  const auto scale = quantity ? rate_scale(quantity->unit) : std::nullopt;
  if (!scale || quantity->number == 0 || !std::isfinite(quantity->number * *scale)) {
    fail("'{}' is not a rate; write it like 400Gb/s (bits) or 50GB/s (bytes)", text);
  }
  return quantity->number * *scale;
}

int parse_int(std::string_view text, int least, int most) {
  text = trim(text);
  int value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size() || value < least || value > most) {
    fail("'{}' is not a whole number from {} to {}", text, least, most);
  }
  return value;
}

double parse_number(std::string_view text) {
  const auto quantity = read_quantity(text);
  if (!quantity || !quantity->unit.empty()) fail("'{}' is not a number of 0 or more", text);
  return quantity->number;
}

std::string format_exact_size(std::size_t bytes) {
  std::size_t unit = 0;
  for (; bytes > 0 && bytes % KiB == 0 && unit + 1 < size_units.size(); ++unit) bytes /= KiB;
  return fmt::format("{} {}", bytes, size_units[unit]);
}

std::string format_size(std::size_t bytes) {
  return format_three_digits(static_cast<double>(bytes), 1024, size_units);
}

std::string format_time(Seconds time) {
  constexpr std::array<std::string_view, 4> units{"ns", "us", "ms", "s"};
  return format_three_digits(time.count() * 1e9, 1000, units);
}

std::string format_microseconds(double microseconds) {
  return format_time(Seconds{microseconds / 1e6});
}

std::string format_rate(double bytes_per_second) {
  constexpr std::array<std::string_view, 6> units{"b/s", "kb/s", "Mb/s", "Gb/s", "Tb/s", "Pb/s"};
  return format_three_digits(bytes_per_second * 8, 1000, units);
}

std::string format_figure(double value) {
  int decimals = 3;
  for (double limit = 1; decimals > 0 && value >= limit; limit *= 10) --decimals;
  return fmt::format("{:.{}f}", value, decimals);
}

std::string format_ratio(double value) {
  return fmt::format("{:.{}f}x", value, value < 99.5 ? 2 : 0);
}

std::string format_percent(double share) { return fmt::format("{:.0f}%", 100 * share); }

std::string format_byte_rate(double bytes_per_second) {
  for (const auto& [unit, name] :
       {std::pair{1e12, "TB/s"}, {1e9, "GB/s"}, {1e6, "MB/s"}, {1e3, "kB/s"}}) {
    if (bytes_per_second >= 0.9995 * unit)
      return fmt::format("{:.3g} {}", bytes_per_second / unit, name);
  }
  return fmt::format("{:.3g} B/s", bytes_per_second);
}

}  // namespace gradex
