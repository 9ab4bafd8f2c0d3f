#include "records/cells.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/units.hpp"

namespace gradex::records {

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

std::string standing_mark(Standing standing) {
  const bool leads = standing == Standing::winner || standing == Standing::tie;
  return std::string{leads ? standing_names[standing] : ""};
}

std::string bucket_text(std::size_t cap_bytes) {
  return cap_bytes == 0 ? "a tensor" : format_exact_size(cap_bytes);
}

std::string io_case_text(const StorageRow& row) {
  std::string text = row.strategy;
  if (!row.mode.empty()) text += " " + row.mode;
  if (!row.cache.empty()) text += ", cache " + row.cache;
  if (row.bandwidth_cap_gbs)
    text += ", capped at " + format_byte_rate(1e9 * *row.bandwidth_cap_gbs);
  if (row.training.batch) text += fmt::format(", batch {}", *row.training.batch);
  return text;
}

}  // namespace gradex::records
