#include "results/cells.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/units.hpp"

namespace gradex {

std::string format_figure(double value) {
  int decimals = 3;
  for (double limit = 1; decimals > 0 && value >= limit; limit *= 10) --decimals;
  return fmt::format("{:.{}f}", value, decimals);
}

std::string format_ratio(double value) {
  return fmt::format("{:.{}f}x", value, value < 99.5 ? 2 : 0);
}

std::string format_margin(const Summary& time) {
  if (!time.is_confident() || time.median <= 0) return "?";
  const double wider = std::max(time.ci_high - time.median, time.median - time.ci_low);
  return fmt::format("{:.0f}%", std::min(100 * wider / time.median, 999.0));
}

std::string row_label(const AlgorithmRow& result) {
  if (!result.chosen.empty()) return fmt::format("{} ({})", result.algorithm, result.chosen);
  if (result.dedicated_servers == 0) return result.algorithm;
  return fmt::format("{} ({}+{})", result.algorithm, result.workers(), result.dedicated_servers);
}

std::string format_percent(double share) { return fmt::format("{:.0f}%", 100 * share); }

std::string standing_mark(Standing standing) {
  const bool leads = standing == Standing::winner || standing == Standing::tie;
  return std::string{leads ? standing_names[standing] : ""};
}

std::string format_byte_rate(double bytes_per_second) {
  for (const auto& [unit, name] :
       {std::pair{1e12, "TB/s"}, {1e9, "GB/s"}, {1e6, "MB/s"}, {1e3, "kB/s"}}) {
    if (bytes_per_second >= 0.9995 * unit)
      return fmt::format("{:.3g} {}", bytes_per_second / unit, name);
  }
  return fmt::format("{:.3g} B/s", bytes_per_second);
}

std::string bucket_text(std::size_t cap_bytes) {
  return cap_bytes == 0 ? "a tensor" : format_exact_size(cap_bytes);
}

}  // namespace gradex
