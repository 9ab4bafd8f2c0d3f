#include "measure/train/training_table.hpp"

#include <fmt/format.h>

#include <bit>
#include <numeric>

#include "core/text.hpp"
#include "core/text_table.hpp"
#include "core/units.hpp"
#include "records/cells.hpp"

namespace gradex::measure {
namespace {

std::string training_line(const std::array<std::string, 9>& cells) {
  std::string text =
      fmt::format("{:<23} {:<10} {:>9} {:>7} {:>9} {:>7} {:>7} {:>7}  {}", cells[0], cells[1],
                  cells[2], cells[3], cells[4], cells[5], cells[6], cells[7], cells[8]);
  text.erase(text.find_last_not_of(' ') + 1);
  return text + '\n';
}

std::string mode_text(const records::TrainingResult& result) {
  const std::string name{records::training_mode_names[result.mode]};
  return result.mode == records::TrainingMode::bounded
             ? fmt::format("{} {}", name, result.staleness_bound)
             : name;
}

std::string run_name(const records::TrainingResult& result) {
  return result.algorithm + ", " + mode_text(result);
}

/// Shares of pushes in bins that double in width.
std::string histogram_table(std::span<const records::TrainingResult> results,
                            const std::string& title,
                            std::vector<long long> records::TrainingResult::*which) {
  constexpr int max_columns = 10;
  TextTable rows{{title}};
  for (const records::TrainingResult& result : results) {
    if (result.status != records::Status::ok || result.mode == records::TrainingMode::sync)
      continue;
    const std::vector<long long>& bins = result.*which;
    const double pushes = std::accumulate(bins.begin(), bins.end(), 0.0);
    std::vector<double> shares;
    for (std::size_t value = 0; value < bins.size(); ++value) {
      shares.resize(std::min<std::size_t>(std::bit_width(value) + 1, max_columns));
      shares.back() += static_cast<double>(bins[value]) / pushes;
    }
    auto& row = rows.emplace_back(1, run_name(result));
    for (const double share : shares)
      row.push_back(share > 0 && share < 0.005 ? "<1%" : format_percent(share));
    for (int bin = static_cast<int>(rows[0].size()) - 1; bin < std::ssize(shares); ++bin) {
      const int least = (1 << bin) / 2;
      const std::string most = bin + 1 == max_columns ? "+" : fmt::format("-{}", 2 * least - 1);
      rows[0].push_back(fmt::format("{}{}", least, least < 2 ? "" : most));
    }
  }
  return rows.size() > 1 ? "\n" + format_table("<" + std::string(max_columns, '>'), rows) : "";
}

std::string loss_table(std::span<const records::TrainingResult> results) {
  constexpr int moments = 6;
  double longest = 0;
  for (const records::TrainingResult& result : results)
    longest = std::max(longest, result.time_us.median);
  TextTable rows{{"loss after"}};
  for (int i = moments - 1; i >= 0; --i) rows[0].push_back(format_microseconds(longest / (1 << i)));
  for (const records::TrainingResult& result : results) {
    if (result.curve.empty()) continue;
    auto& row = rows.emplace_back(1, run_name(result));
    for (int i = moments - 1; i >= 0; --i) {
      const double moment = longest / (1 << i);
      const auto later =
          std::find_if(result.curve.begin() + 1, result.curve.end(),
                       [&](const records::LossPoint& point) { return point.time_us > moment; });
      row.push_back(fmt::format("{:.4f}", (later - 1)->loss));
      if (later == result.curve.end()) break;
    }
  }
  return rows.size() > 1 ? "\n" + format_table("<" + std::string(moments, '>'), rows) : "";
}

}  // namespace

std::string training_heading() {
  return training_line({"algorithm", "mode", "updates", "speedup", "staleness", "missed", "time",
                        "loss", "error vs"}) +
         training_line({"", "", "a second", "vs sync", "at most", "at most", "s", "", "1 process"});
}

std::string training_row(const records::TrainingResult& result) {
  const auto remark = [&](const std::string& text) {
    return wrap_text(fmt::format("{:<23} {:<10} {}", result.algorithm, mode_text(result), text),
                     page_width, 35);
  };
  if (result.status != records::Status::ok)
    return remark(fmt::format("{}: {}", records::status_names[result.status], result.reason));
  return training_line(
             {records::row_label(result), mode_text(result), format_figure(result.updates_per_s()),
              result.speedup_over_sync ? format_ratio(*result.speedup_over_sync) : "-",
              std::to_string(result.staleness_max), std::to_string(result.missed_updates_max),
              format_figure(result.time_us.median / 1e6),
              result.curve.empty() ? "-" : fmt::format("{:.4f}", result.curve.back().loss),
              result.single_process_error ? fmt::format("{:.0e}", *result.single_process_error)
                                          : "-"}) +
         (result.note.empty() ? "" : remark(result.note));
}

std::string training_summary(std::span<const records::TrainingResult> results) {
  return histogram_table(results, "pushes by staleness",
                         &records::TrainingResult::staleness_histogram) +
         histogram_table(results, "pushes by missed updates",
                         &records::TrainingResult::missed_updates_histogram) +
         loss_table(results) + "\n" +
         wrap_text(
             "An update is one worker's gradient. A push's staleness is the steps that its worker "
             "was ahead of the slowest when it pulled; it misses the updates applied since. "
             "(W+S) is W workers and S dedicated servers.",
             page_width);
}

}  // namespace gradex::measure
