#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "analyze/import/import.hpp"
#include "analyze/import/test_names.hpp"
#include "core/text.hpp"
#include "core/text_table.hpp"
#include "core/units.hpp"
#include "records/cells.hpp"

namespace gradex::analyze {
namespace {

constexpr std::size_t most_summary_lines = 100;

/// The collective, and whatever makes it differ from the tool's plain test.
std::string test_label(const ImportedTest& test) {
  std::vector<std::string> remarks;
  const bool is_usual =
      test.algorithm == "mpi" || test.algorithm == "verbs" || test.tool.starts_with(test.algorithm);
  if (!is_usual) remarks.push_back(test.algorithm);
  if (!test.operation.empty() && test.operation != "sum") remarks.push_back(test.operation);
  if (test.concurrent_groups > 1) remarks.push_back(counted(test.concurrent_groups, "group"));
  if (!test.buffer_location.empty() && test.buffer_location != "host" &&
      !is_gpu_library(test.algorithm))
    remarks.push_back(test.buffer_location);
  std::string label = test.collective;
  for (const std::string& remark : remarks) label += ", " + remark;
  return label;
}

struct TableTotals {
  const ImportedRow* first;
  std::size_t rows = 0;
  std::size_t failed = 0;
  std::size_t skipped = 0;
  bool is_unfinished = false;
  double least_us = HUGE_VAL;
  double most_algbw = 0;

  void add(const ImportedRow& row) {
    ++rows;
    failed += row.failed() ? 1 : 0;
    skipped += row.skip_reason != nullptr ? 1 : 0;
    is_unfinished = row.ends_unfinished_test;
    if (!row.has_time()) return;
    least_us = std::min(least_us, row.time_us);
    most_algbw = std::max(most_algbw, row.algbw_gbs());
  }

  std::string status() const {
    if (failed > 0) return fmt::format("{} failed", failed);
    if (is_unfinished) return "unfinished";
    return skipped > 0 ? fmt::format("{} skipped", skipped) : "ok";
  }

  std::vector<std::string> cells(const ImportedTest& test) const {
    const auto rate = [&](double factor) {
      return most_algbw > 0 ? format_figure(most_algbw * factor) : "-";
    };
    return {std::to_string(first->line),
            test_label(test),
            test.dtype,
            std::to_string(test.ranks),
            test.nodes > 0 ? std::to_string(test.nodes) : "?",
            std::to_string(rows),
            failed + skipped < rows ? format_microseconds(least_us) : "-",
            rate(1),
            rate(records::bus_factor(test.collective, test.ranks)),
            status()};
  }
};

std::string more_than_shown(std::size_t count, std::string_view noun) {
  if (count <= most_summary_lines) return "";
  return fmt::format("Only the first {} of {} {}s are shown.\n", most_summary_lines,
                     with_thousands(count), noun);
}

std::string tables_text(const ImportedLog& log) {
  std::vector<TableTotals> tables;
  std::size_t count = 0;
  for (const ImportedRow& row : log.rows) {
    if (row.starts_table && ++count <= most_summary_lines) tables.push_back({&row});
    if (count <= most_summary_lines) tables.back().add(row);
  }
  TextTable lines{
      {"", "", "", "", "", "", "least", "peak algbw", "peak busbw"},
      {"line", "test", "dtype", "ranks", "nodes", "rows", "time", "GB/s", "GB/s", "status"}};
  for (const TableTotals& table : tables) lines.push_back(table.cells(log.test_of(*table.first)));
  return format_table("><<>>>>>><", lines) + more_than_shown(count, "table");
}

std::string statistics_text(const ImportedLog& log) {
  std::map<std::pair<std::string, std::string>, std::set<std::string>> tests;
  for (const ImportedTest& test : log.tests)
    tests[{test.tool, test.statistic}].insert(test.collective);
  std::string text;
  for (const auto& [method, names] : tests) {
    const std::vector<std::string> list{names.begin(), names.end()};
    text += wrap_text(
        fmt::format("Time of {} in {}: {}.", list_of(list, "and"), method.first, method.second),
        page_width, 2);
  }
  return text;
}

std::string failures_text(const ImportedLog& log) {
  TextTable lines{{"line", "test", "dtype", "size", "status"}};
  std::size_t count = 0;
  for (const ImportedRow& row : log.rows) {
    if (!row.failed() || ++count > most_summary_lines) continue;
    const ImportedTest& test = log.test_of(row);
    lines.push_back({std::to_string(row.line), test_label(test), test.dtype,
                     format_exact_size(static_cast<std::size_t>(row.bytes)), "failed"});
  }
  if (count == 0) return "";
  return "\nThe tool's validation FAILED for these rows, so they have no time:\n" +
         format_table("><<><", lines) + more_than_shown(count, "failed row");
}

}  // namespace

std::string import_summary(const ImportedLog& log) {
  const std::string fault =
      log.fault.empty()
          ? ""
          : "\n" + wrap_text(fmt::format(
                                 "The run is UNFINISHED, so 'gradex accept' will not pass it: {}.",
                                 log.fault),
                             page_width, 2);
  return fmt::format("Imported from {}:\n{}{}{}{}\n", log.source, tables_text(log),
                     statistics_text(log), failures_text(log), fault);
}

}  // namespace gradex::analyze
