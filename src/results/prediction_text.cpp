#include "results/prediction_text.hpp"

#include <fmt/format.h>

#include <set>

#include "core/text.hpp"
#include "core/units.hpp"
#include "results/cells.hpp"
#include "results/step_table.hpp"
#include "results/table.hpp"

namespace gradex {
namespace {

std::string time_cell(const Record& row, const char* key) {
  const std::string method = row.value("method", "");
  const std::string_view mark = method == "bounds" ? "<" : "~";
  return fmt::format("{}{}",
                     method == "simulated" || std::string_view{key} != time_key(row) ? "" : mark,
                     format_microseconds(row.at(key)));
}

std::string label_cell(const Record& row) {
  const Result named{.algorithm = row.at("algorithm"),
                     .ranks = row.at("ranks"),
                     .chosen = row.value("chosen", ""),
                     .dedicated_servers = row.value("dedicated_servers", 0)};
  return row_label(named);
}

std::string standing_cell(const Record& row) {
  return row.value("standing", "behind") == "behind" ? "" : row.at("standing");
}

std::string footnotes(const std::vector<Record>& rows) {
  std::set<std::string> notes;
  for (const Record& row : rows) {
    if (row.at("status") == "skipped")
      notes.insert(fmt::format("Skipped {}: {}.", row.at("algorithm").get<std::string>(),
                               row.value("reason", "")));
    if (row.value("method", "") == "extrapolated")
      notes.insert("A time with ~ is extrapolated from some of its repeats, segments or sizes.");
    if (row.value("method", "") == "bounds")
      notes.insert(
          "A time with < is past the flow engine's budget, and is that of ranks in lockstep or on "
          "single paths.");
    if (row.value("dedicated_servers", 0) > 0)
      notes.insert(
          "(W+S) is W workers and S dedicated servers, and is not ranked against more workers.");
  }
  std::string text = notes.empty() ? "" : "\n";
  for (const std::string& note : notes) text += wrap_text(note, page_width);
  return text;
}

}  // namespace

std::string predicted_sweep_table(const std::vector<Record>& rows) {
  TextTable table{{"size", "algorithm", "time", "at least", "busbw GB/s", "", "bottleneck"}};
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const Record& row = rows[i];
    const bool follows_several = i > 1 && rows[i - 2].at("bytes") == rows[i - 1].at("bytes");
    if (follows_several && row.at("bytes") != rows[i - 1].at("bytes")) table.emplace_back();
    if (row.at("status") != "ok") continue;
    table.push_back({format_size(row.at("bytes")), label_cell(row), time_cell(row, "time_us"),
                     time_cell(row, "lower_bound_us"), format_figure(row.at("busbw_gbs")),
                     standing_cell(row), row.at("bottleneck")});
  }
  return format_table("><>>><<", table) + footnotes(rows);
}

std::string predicted_step_table(const std::vector<Record>& rows) {
  TextTable table{
      {"buckets", "algorithm", "step", "exchange", "exposed", "scaling", "", "bottleneck"}};
  for (const Record& row : rows) {
    if (row.at("status") != "ok") continue;
    table.push_back({bucket_text(row.at("bucket_cap_bytes")), label_cell(row),
                     time_cell(row, "step_us"), time_cell(row, "exchange_us"),
                     time_cell(row, "exposed_us"), format_percent(row.at("scaling_efficiency")),
                     standing_cell(row), row.at("bottleneck")});
  }
  return format_table("><>>>><<", table) + footnotes(rows);
}

}  // namespace gradex
