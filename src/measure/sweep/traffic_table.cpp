#include "measure/sweep/traffic_table.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/text_table.hpp"
#include "core/units.hpp"

namespace gradex::measure {
namespace {

/// The hwloc levels that bytes crossed. Of adjacent levels with equal counts, only one is kept.
std::vector<std::size_t> levels_to_show(const std::vector<const records::Result*>& results) {
  const records::NamedValues<std::size_t>& all = *results.front()->level_bytes;
  std::vector<std::size_t> levels;
  std::vector<std::size_t> below;
  for (std::size_t level = 0; level < all.size(); ++level) {
    std::vector<std::size_t> bytes;
    bytes.reserve(results.size());
    for (const records::Result* result : results)
      bytes.push_back(result->level_bytes->at(level).second);
    if (*std::max_element(bytes.begin(), bytes.end()) == 0) continue;
    if (bytes == below && all[level].first == "l2") continue;
    if (bytes == below) levels.pop_back();
    levels.push_back(level);
    below = bytes;
  }
  return levels;
}

}  // namespace

std::string traffic_table(std::span<const records::Result> results) {
  std::vector<const records::Result*> known;
  for (const records::Result& result : results) {
    if (result.ok() && result.link.max_link_bytes && result.level_bytes) known.push_back(&result);
  }
  if (known.empty()) return "";
  const std::vector<std::size_t> levels = levels_to_show(known);
  const bool emulated = known.front()->kind == records::Kind::emulated;

  TextTable rows{{"algorithm"}};
  for (const std::size_t level : levels)
    rows[0].push_back(known.front()->level_bytes->at(level).first);
  if (emulated) rows[0].insert(rows[0].end(), {"link arithmetic", "time/arithmetic"});
  rows[0].emplace_back("busiest link");
  for (const records::Result* result : known) {
    const records::LinkTraffic& link = result->link;
    auto& row = rows.emplace_back(std::vector{result->algorithm});
    for (const auto& level : levels)
      row.push_back(format_size(result->level_bytes->at(level).second));
    if (const double us = link.arithmetic_us.value_or(0); us > 0) {
      row.insert(row.end(),
                 {format_microseconds(us), fmt::format("{:.2f}", result->time_us.median / us)});
    } else if (emulated) {
      row.insert(row.end(), {"-", "-"});
    }
    row.push_back(link.busiest_link.empty()
                      ? "none"
                      : format_size(*link.max_link_bytes) + ", " + link.busiest_link);
  }
  return fmt::format(
      "\nBytes that one exchange of {} sent across each level of the machine, and over the "
      "fabric:\n{}",
      format_exact_size(known.front()->bytes),
      format_table("<" + std::string(rows[0].size() - 2, '>') + "<", rows));
}

}  // namespace gradex::measure
