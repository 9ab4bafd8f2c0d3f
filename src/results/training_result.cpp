#include "results/training_result.hpp"

#include <fmt/format.h>

#include <bit>
#include <cmath>
#include <numeric>

#include "core/text.hpp"
#include "results/cells.hpp"
#include "results/table.hpp"

namespace gradex {
namespace {

std::string training_line(const std::array<std::string, 9>& cells) {
  std::string text =
      fmt::format("{:<23} {:<10} {:>9} {:>7} {:>9} {:>7} {:>7} {:>7}  {}", cells[0], cells[1],
                  cells[2], cells[3], cells[4], cells[5], cells[6], cells[7], cells[8]);
  text.erase(text.find_last_not_of(' ') + 1);
  return text + '\n';
}

std::string mode_text(const TrainingResult& result) {
  const std::string name{training_mode_names[result.mode]};
  return result.mode == TrainingMode::bounded ? fmt::format("{} {}", name, result.staleness_bound)
                                              : name;
}

std::string run_name(const TrainingResult& result) {
  return result.algorithm + ", " + mode_text(result);
}

/// Shares of pushes in bins that double in width.
std::string histogram_table(std::span<const TrainingResult> results, const std::string& title,
                            Histogram TrainingResult::*which) {
  constexpr int most_columns = 10;
  TextTable rows{{title}};
  for (const TrainingResult& result : results) {
    if (result.status != Status::ok || result.mode == TrainingMode::sync) continue;
    const std::vector<long long> bins = (result.*which).bins();
    const double pushes = std::accumulate(bins.begin(), bins.end(), 0.0);
    std::vector<double> shares;
    for (std::size_t value = 0; value < bins.size(); ++value) {
      shares.resize(std::min<std::size_t>(std::bit_width(value) + 1, most_columns));
      shares.back() += static_cast<double>(bins[value]) / pushes;
    }
    auto& row = rows.emplace_back(1, run_name(result));
    for (const double share : shares)
      row.push_back(share > 0 && share < 0.005 ? "<1%" : format_percent(share));
    for (int bin = static_cast<int>(rows[0].size()) - 1; bin < std::ssize(shares); ++bin) {
      const int least = (1 << bin) / 2;
      const std::string most = bin + 1 == most_columns ? "+" : fmt::format("-{}", 2 * least - 1);
      rows[0].push_back(fmt::format("{}{}", least, least < 2 ? "" : most));
    }
  }
  return rows.size() > 1 ? "\n" + format_table("<" + std::string(most_columns, '>'), rows) : "";
}

std::string loss_table(std::span<const TrainingResult> results) {
  constexpr int moments = 6;
  Seconds longest{};
  for (const TrainingResult& result : results) longest = std::max(longest, result.time);
  TextTable rows{{"loss after"}};
  for (int i = moments - 1; i >= 0; --i) rows[0].push_back(format_time(longest / (1 << i)));
  for (const TrainingResult& result : results) {
    if (result.curve.empty()) continue;
    auto& row = rows.emplace_back(1, run_name(result));
    for (int i = moments - 1; i >= 0; --i) {
      const Seconds moment = longest / (1 << i);
      const auto later = std::find_if(result.curve.begin() + 1, result.curve.end(),
                                      [&](const LossPoint& point) { return point.time > moment; });
      row.push_back(fmt::format("{:.4f}", (later - 1)->loss));
      if (later == result.curve.end()) break;
    }
  }
  return rows.size() > 1 ? "\n" + format_table("<" + std::string(moments, '>'), rows) : "";
}

}  // namespace

Record to_record(const TrainingResult& result) {
  Record record{{"record", "training"},
                {"kind", result.kind},
                {"algorithm", result.algorithm},
                {"mode", training_mode_names[result.mode]},
                {"ranks", result.ranks},
                {"dtype", result.dtype},
                {"status", status_names[result.status]}};
  if (result.mode == TrainingMode::bounded) record["staleness_bound"] = result.staleness_bound;
  if (result.status != Status::skipped) record["verified"] = result.verified;
  record.update(result.details);
  if (result.status != Status::ok) {
    record["reason"] = result.reason;
    return record;
  }
  record.update({{"workers", result.workers()},
                 {"dedicated_servers", result.dedicated_servers},
                 {"updates", result.updates},
                 {"time_us", rounded(1e6 * result.time.count())},
                 {"updates_per_s", rounded(result.updates_per_s())},
                 {"staleness_max", std::llround(result.staleness.largest)},
                 {"staleness_histogram", result.staleness.bins()},
                 {"missed_updates_max", std::llround(result.missed.largest)},
                 {"missed_updates_histogram", result.missed.bins()}});
  if (result.speedup) record["speedup_over_sync"] = rounded(*result.speedup);
  if (!result.chosen.empty()) record["chosen"] = result.chosen;
  if (result.single_process_error)
    record["single_process_error"] = rounded(*result.single_process_error);
  if (!result.curve.empty()) record["loss"] = rounded(result.curve.back().loss);
  for (const LossPoint& point : result.curve) {
    record["curve"].push_back({{"updates", point.updates},
                               {"time_us", rounded(1e6 * point.time.count())},
                               {"loss", rounded(point.loss)}});
  }
  if (!result.note.empty()) record["note"] = result.note;
  return record;
}

TrainingResult training_result_from(const Record& record) {
  TrainingResult result{result_from(record),
                        training_mode_names(record.at("mode").get<std::string>()),
                        record.value("staleness_bound", 0)};
  if (result.status != Status::ok) return result;
  const auto histogram = [&](const std::string& name) {
    Histogram read{record.at(name + "_histogram"), record.at(name + "_max")};
    read.counts.resize(Histogram::most_bins);
    return read;
  };
  result.updates = record.at("updates");
  result.time = Seconds{result.time_us.median / 1e6};
  result.staleness = histogram("staleness");
  result.missed = histogram("missed_updates");
  result.speedup = number_in(record, "speedup_over_sync");
  result.single_process_error = number_in(record, "single_process_error");
  for (const Record& point : record.value("curve", Record::array())) {
    result.curve.push_back(
        {point.at("updates"), Seconds{point.at("time_us").get<double>() / 1e6}, point.at("loss")});
  }
  return result;
}

CsvLayout training_columns() {
  return {"training",
          {"kind",
           "model",
           "algorithm",
           "mode",
           "staleness_bound",
           "ranks",
           "workers",
           "servers",
           "dtype",
           "status",
           "updates",
           "time_us",
           "updates_per_s",
           "speedup_over_sync",
           "staleness_max",
           "staleness_histogram",
           "missed_updates_max",
           "loss",
           "single_process_error",
           "verified",
           "stragglers",
           "oversubscribed",
           "reason",
           "note"}};
}

std::string training_heading() {
  return training_line({"algorithm", "mode", "updates", "speedup", "staleness", "missed", "time",
                        "loss", "off from"}) +
         training_line({"", "", "a second", "vs sync", "at most", "at most", "s", "", "1 process"});
}

std::string training_row(const TrainingResult& result) {
  const auto remark = [&](const std::string& text) {
    return wrap_text(fmt::format("{:<23} {:<10} {}", result.algorithm, mode_text(result), text),
                     page_width, 35);
  };
  if (result.status != Status::ok)
    return remark(fmt::format("{}: {}", status_names[result.status], result.reason));
  return training_line(
             {row_label(result), mode_text(result), format_figure(result.updates_per_s()),
              result.speedup ? format_ratio(*result.speedup) : "-",
              fmt::format("{}", std::llround(result.staleness.largest)),
              fmt::format("{}", std::llround(result.missed.largest)),
              format_figure(result.time.count()),
              result.curve.empty() ? "-" : fmt::format("{:.4f}", result.curve.back().loss),
              result.single_process_error ? fmt::format("{:.0e}", *result.single_process_error)
                                          : "-"}) +
         (result.note.empty() ? "" : remark(result.note));
}

std::string training_summary(std::span<const TrainingResult> results) {
  return histogram_table(results, "pushes by staleness", &TrainingResult::staleness) +
         histogram_table(results, "pushes by missed updates", &TrainingResult::missed) +
         loss_table(results) + "\n" +
         wrap_text(
             "An update is one worker's gradient. A push's staleness is the steps that its worker "
             "was ahead of the slowest when it pulled; it misses the updates applied since. "
             "(W+S) is W workers and S dedicated servers.",
             page_width);
}

}  // namespace gradex
