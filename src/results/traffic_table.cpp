#include "results/traffic_table.hpp"

#include <fmt/format.h>

#include <cmath>

#include "core/units.hpp"
#include "results/table.hpp"

namespace gradex {
namespace {

/// The levels that some bytes crossed, but not one that only repeats the next.
std::vector<std::string> telling_levels(const std::vector<const Result*>& results) {
  std::vector<std::string> levels;
  std::vector<long long> below;
  for (const auto& level : results.front()->details.at("level_bytes").items()) {
    std::vector<long long> bytes;
    bytes.reserve(results.size());
    for (const Result* result : results)
      bytes.push_back(result->details.at("level_bytes").at(level.key()));
    if (*std::max_element(bytes.begin(), bytes.end()) == 0) continue;
    if (bytes == below && level.key() == "l2") continue;
    if (bytes == below) levels.pop_back();
    levels.push_back(level.key());
    below = bytes;
  }
  return levels;
}

}  // namespace

std::string traffic_table(std::span<const Result> results) {
  std::vector<const Result*> known;
  for (const Result& result : results) {
    if (result.status == Status::ok && result.link_bytes) known.push_back(&result);
  }
  if (known.empty()) return "";
  const std::vector<std::string> levels = telling_levels(known);
  const bool emulated = known.front()->kind == "emulated";

  TextTable rows{{"algorithm"}};
  rows[0].insert(rows[0].end(), levels.begin(), levels.end());
  if (emulated) rows[0].insert(rows[0].end(), {"link arithmetic", "time over that"});
  rows[0].emplace_back("busiest link");
  for (const Result* result : known) {
    const Record& details = result->details;
    auto& row = rows.emplace_back(std::vector{result->algorithm});
    for (const auto& level : levels)
      row.push_back(format_size(details.at("level_bytes").at(level)));
    if (const double us = details.value("arithmetic_us", 0.0); us > 0) {
      row.insert(row.end(),
                 {format_microseconds(us), fmt::format("{:.2f}", result->time_us.median / us)});
    } else if (emulated) {
      row.insert(row.end(), {"-", "-"});
    }
    row.push_back(details.contains("busiest_link")
                      ? fmt::format("{}, {}", format_size(std::llround(*result->link_bytes)),
                                    details.at("busiest_link").get<std::string>())
                      : "none");
  }
  return fmt::format(
      "\nBytes that one exchange of {} sent across each level of the machine, and over the "
      "fabric:\n{}",
      format_exact_size(known.front()->bytes),
      format_table("<" + std::string(rows[0].size() - 2, '>') + "<", rows));
}

}  // namespace gradex
