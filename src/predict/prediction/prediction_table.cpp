#include "predict/prediction/prediction_table.hpp"

#include <fmt/format.h>

#include <set>

#include "core/text.hpp"
#include "core/text_table.hpp"
#include "core/units.hpp"
#include "records/cells.hpp"

namespace gradex::predict {
namespace {

std::string time_cell(const records::AlgorithmRow& row) {
  const std::string& method = row.prediction.method;
  const std::string mark = method == "bounds" ? "<" : "~";
  return (method == "simulated" ? "" : mark) + format_microseconds(row.time_us.median);
}

template <class Rows>
std::string footnotes(const Rows& rows) {
  std::set<std::string> notes;
  for (const records::AlgorithmRow& row : rows) {
    if (row.status == records::Status::skipped)
      notes.insert(fmt::format("Skipped {}: {}.", row.algorithm, row.reason));
    if (row.prediction.method == "extrapolated")
      notes.insert("A time with ~ is extrapolated from some of its repeats, segments or sizes.");
    if (row.prediction.method == "bounds")
      notes.insert(
          "A time with < is an upper bound, because a full simulation exceeds the flow engine's "
          "budget. It assumes that ranks run in lockstep or use single paths.");
    if (row.dedicated_servers > 0)
      notes.insert(
          "(W+S) is W workers and S dedicated servers. Such a row is not ranked if other rows have "
          "more workers.");
  }
  std::string text = notes.empty() ? "" : "\n";
  for (const std::string& note : notes) text += wrap_text(note, page_width);
  return text;
}

}  // namespace

std::string predicted_sweep_table(const std::vector<records::Result>& rows) {
  TextTable table{{"size", "algorithm", "time", "at least", "busbw GB/s", "", "bottleneck"}};
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const records::Result& row = rows[i];
    const bool follows_several = i > 1 && rows[i - 2].bytes == rows[i - 1].bytes;
    if (follows_several && row.bytes != rows[i - 1].bytes) table.emplace_back();
    if (!row.ok()) continue;
    table.push_back({format_size(row.bytes), records::row_label(row), time_cell(row),
                     format_microseconds(row.lower_bound_us.value_or(0)),
                     format_figure(row.busbw_gbs()), records::standing_mark(row.standing),
                     row.prediction.bottleneck});
  }
  return format_table("><>>><<", table) + footnotes(rows);
}

std::string predicted_step_table(const std::vector<records::StepResult>& rows) {
  TextTable table{
      {"buckets", "algorithm", "step", "exchange", "exposed", "scaling", "", "bottleneck"}};
  for (const records::StepResult& row : rows) {
    if (!row.ok()) continue;
    table.push_back({records::bucket_text(row.bucket_cap_bytes), records::row_label(row),
                     time_cell(row), format_microseconds(row.exchange_us),
                     format_microseconds(row.exposed_us()),
                     format_percent(row.scaling_efficiency()), records::standing_mark(row.standing),
                     row.prediction.bottleneck});
  }
  return format_table("><>>>><<", table) + footnotes(rows);
}

}  // namespace gradex::predict
