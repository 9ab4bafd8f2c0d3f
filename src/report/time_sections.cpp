#include <fmt/format.h>
#include <algorithm>
#include <cmath>
#include <map>

#include "collectives/catalogue.hpp"
#include "core/text.hpp"
#include "core/units.hpp"
#include "report/html.hpp"
#include "report/plot.hpp"
#include "report/sections.hpp"
#include "results/cells.hpp"
#include "results/step_table.hpp"

namespace gradex {
namespace {

std::string series_name(const Record& row) {
  const int servers = row.value("dedicated_servers", 0);
  return row.at("algorithm").get<std::string>() +
         (servers > 0 ? fmt::format(" ({}+{})", row.at("ranks").get<int>() - servers, servers)
                      : "");
}

/// Rows that belong in one figure, under its title. They are of one kind.
using Grouped = std::map<std::pair<std::string, std::string>, std::vector<Record>>;

std::string setting_title(const Record& row, const char* subject) {
  std::string title =
      fmt::format("{} on {}", row.at(subject).get<std::string>(), counted(row.at("ranks"), "rank"));
  if (const int groups = row.value("concurrent_groups", 1); groups > 1)
    title += fmt::format(" in each of {} groups", groups);
  if (const std::string operation = row.value("operation", "sum"); operation != "sum")
    title += ", " + operation;
  if (const std::string location = row.value("buffer_location", "host"); location != "host")
    title += ", " + location + " buffers";
  for (const char* key : {"dtype", "fabric", "source"}) {
    if (row.contains(key)) title += ", " + row.at(key).get<std::string>();
  }
  return title;
}

Grouped grouped_by_setting(const std::vector<Record>& rows, const char* subject) {
  Grouped groups;
  for (const Record& row : rows)
    groups[{setting_title(row, subject), row.at("kind")}].push_back(row);
  return groups;
}

/// Failed rows have no time, so the curves cannot show them.
std::string failed_rows_figure(const RunRecords& run) {
  TextTable table{{"test", "algorithm", "status", "size"}};
  std::string kind;
  for (const Record& row : run.records) {
    if (row.at("record") != "result" || row.value("status", "") != "failed") continue;
    kind = row.at("kind");
    table.push_back({setting_title(row, "collective"), row.at("algorithm"),
                     "failed: " + row.value("reason", ""), format_exact_size(row.at("bytes"))});
  }
  return kind.empty() ? "" : html_figure("Rows that failed", kind, html_table(table, 3));
}

/// Neighbouring sizes with the same winners share a row.
TextTable winners_by_size(const std::vector<Record>& rows) {
  std::map<std::size_t, std::vector<std::string>> winners;
  for (const Record& row : rows) {
    if (row.value("standing", "") == "winner" || row.value("standing", "") == "tie")
      winners[row.at("bytes")].push_back(row.at("algorithm"));
  }
  TextTable table{{"fastest", "from", "to"}};
  for (auto& [bytes, names] : winners) {
    std::sort(names.begin(), names.end());
    const std::string text = list_of(names, "and") + (names.size() > 1 ? " tie" : "");
    if (table.back().front() != text) table.push_back({text, format_size(bytes), ""});
    table.back().back() = format_size(bytes);
  }
  return table;
}

std::string curves_of(const std::string& title, const std::string& kind,
                      const std::vector<Record>& rows) {
  std::map<std::string, std::map<double, std::vector<const Record*>>> by_algorithm;
  for (const Record& row : rows) by_algorithm[series_name(row)][row.at("bytes")].push_back(&row);
  std::vector<PlotSeries> times;
  std::vector<PlotSeries> rates;
  bool repeated = false;
  for (auto& [name, sizes] : by_algorithm) {
    times.push_back({name});
    rates.push_back({name});
    for (auto& [bytes, repeats] : sizes) {
      std::sort(repeats.begin(), repeats.end(), [](const Record* a, const Record* b) {
        return a->at("time_us") < b->at("time_us");
      });
      repeated = repeated || repeats.size() > 1;
      const Record& middle = *repeats[repeats.size() / 2];
      const PlotPoint time{bytes, middle.at("time_us"), summary_from(*repeats.front()).ci_low,
                           summary_from(*repeats.back()).ci_high};
      const double rate = middle.at("busbw_gbs");
      times.back().points.push_back(time);
      rates.back().points.push_back(
          {bytes, rate, rate * time.y / time.high, rate * time.y / time.low});
    }
  }
  const Record& first = rows.front();
  std::string note = first.contains("statistic")
                         ? "The tool's statistic: " + first.at("statistic").get<std::string>() + "."
                         : "";
  if (first.contains("ci_low_us")) note = "Medians of the slowest rank, with their 95% intervals.";
  if (repeated) note += " Of repeated runs, the middle one and their range.";
  const PlotAxis size{"size", true, bytes_label, 2};
  return html_figure("Time: " + title, kind,
                     line_plot(times, size, {"time", true, format_microseconds}), note) +
         html_figure(
             "Bus bandwidth: " + title, kind,
             line_plot(rates, size,
                       {"GB/s", false, [](double rate) { return fmt::format("{:.3g}", rate); }}),
             note);
}

}  // namespace

Section sweep_section(const RunRecords& run) {
  Section section{.figures = failed_rows_figure(run)};
  for (const auto& [key, rows] : grouped_by_setting(run.of("result"), "collective")) {
    const auto& [title, kind] = key;
    section.figures += curves_of(title, kind, rows);
    const TextTable winners = winners_by_size(rows);
    if (winners.size() < 2) continue;
    section.figures += html_figure("Winners by size: " + title, kind, html_table(winners, 1));
    section.verdicts.push_back(fmt::format("Fastest {} at {}: {} ({}).", title,
                                           winners.back().back(), winners.back().front(), kind));
  }
  return section;
}

std::string side_by_side(const std::vector<RunRecords>& runs) {
  std::vector<Record> defaults;
  for (const RunRecords& run : runs) {
    for (Record row : run.of("result")) {
      const std::string algorithm = row.at("algorithm");
      if (!is_default_choice(algorithm)) continue;
      row.update({{"algorithm", run.file + ", " + algorithm}, {"file", run.file}});
      row.erase("source");
      row.erase("fabric");
      defaults.push_back(std::move(row));
    }
  }
  std::string figures;
  for (const auto& [key, rows] : grouped_by_setting(defaults, "collective")) {
    if (rows.front().at("file") != rows.back().at("file"))
      figures += curves_of(key.first, key.second, rows);
  }
  return figures;
}

Section step_section(const RunRecords& run) {
  Section section;
  for (auto [key, rows] : grouped_by_setting(run.of("step"), "model")) {
    const auto order = [](const Record& row) {
      return std::pair{row.value("dedicated_servers", 0), row.at("step_us").get<double>()};
    };
    std::stable_sort(rows.begin(), rows.end(),
                     [&](const Record& a, const Record& b) { return order(a) < order(b); });
    const bool one_size = std::all_of(rows.begin(), rows.end(), [&all = rows](const Record& row) {
      return row.at("bucket_cap_bytes") == all.front().at("bucket_cap_bytes");
    });
    std::vector<Bar> bars;
    for (const Record& row : rows)
      bars.push_back(
          {series_name(row) + (one_size ? "" : ", " + bucket_text(row.at("bucket_cap_bytes"))),
           {row.at("compute_us"), row.at("exposed_us")}});
    const Record& best = rows.front();
    const double scale = best.value("scale", 1.0);
    const std::string shrunk =
        scale == 1 ? "" : fmt::format(", with messages at {:g} of their size", scale);
    section.figures += html_figure("Step: " + key.first + shrunk, key.second, step_bars(bars));
    section.verdicts.push_back(fmt::format(
        "A step of {}{} takes {} at best ({}), of which {} is exposed communication ({}).",
        key.first, shrunk, format_microseconds(best.at("step_us")), bars.front().name,
        format_microseconds(best.at("exposed_us")), key.second));
  }
  return section;
}

Section training_section(const RunRecords& run) {
  Section section;
  for (const auto& [key, rows] : grouped_by_setting(run.of("training"), "model")) {
    TextTable table{{"algorithm", "mode", "updates a second", "most staleness"}};
    std::vector<PlotSeries> losses;
    for (const Record& row : rows) {
      table.push_back({series_name(row), row.at("mode"), format_figure(row.at("updates_per_s")),
                       row.at("staleness_max").dump()});
      PlotSeries& curve =
          losses.emplace_back(PlotSeries{series_name(row) + ", " + table.back()[1]});
      for (const Record& point : row.value("curve", Record::array()))
        curve.points.push_back(
            {point.at("time_us"), point.at("loss"), point.at("loss"), point.at("loss")});
    }
    section.figures += html_figure("Training: " + key.first, key.second, html_table(table, 2));
    const std::string plot =
        line_plot(losses, {"time", false, format_microseconds},
                  {"loss", false, [](double loss) { return fmt::format("{:.3g}", loss); }});
    if (!plot.empty())
      section.figures += html_figure("Loss against time: " + key.first, key.second, plot);
  }
  return section;
}

}  // namespace gradex
