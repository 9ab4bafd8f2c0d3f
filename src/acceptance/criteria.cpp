#include "acceptance/criteria.hpp"

#include <algorithm>
#include <deque>

#include "core/text.hpp"
#include "core/units.hpp"
#include "results/table.hpp"

namespace gradex {
namespace {

void add_rows(std::vector<JudgedRow>& rows, std::span<const Record> run) {
  for (const Record& record : run) {
    if (!command_of(record).empty()) rows.push_back({record, run});
  }
}

/// Reads every key that judging will, so that a bad one is blamed on its line.
void require_readable(const Record& record) {
  row_text(record);
  record.value("reason", "");
  record.value("scale", 1.0);
  identity_of(record);
  for (const std::string& key : figure_keys(command_of(record))) figure_of({record, {}}, key);
}

/// A wrong result is a miss whichever rows the criteria pick.
void miss_failed_rows(const ResultFile& file, Judgement& verdict) {
  file.for_each([&](const Record& record, const Record& /*run*/) {
    if (command_of(record).empty() || record.value("status", "") != "failed") return;
    ++verdict.checks;
    verdict.miss(record.contains("line") ? fmt::format("{}:{}", record.value("source", file.name()),
                                                       record.value("line", 0))
                                         : file.name(),
                 fmt::format("{} failed: {}", row_text(record),
                             record.value("reason", "no reason is given")),
                 {{"row", identity_of(record)}});
  });
}

}  // namespace

Criteria::Criteria(CriteriaFiles files) : files_{std::move(files)} {
  if (files_.thresholds) thresholds_ = parse_thresholds(TextFile::read(*files_.thresholds, MiB));
  for (const std::string& path : files_.baselines)
    baseline_.add(read_log(path), files_.import_options);
}

void Criteria::require_for(const std::string& command) const {
  const auto is_for_it = [&](const Threshold& threshold) { return threshold.command == command; };
  if (files_.thresholds && std::none_of(thresholds_.begin(), thresholds_.end(), is_for_it)) {
    fail("{} has no [[{}]] table; add one, or leave --thresholds out", *files_.thresholds, command);
  }
  if (!files_.baselines.empty() && !baseline_.covers(command)) {
    fail("{} holds no times of 'gradex {}'; give a result file of that command",
         list_of(files_.baselines, "and"), command);
  }
}

Judgement Criteria::judge(std::span<const JudgedRow> rows, bool every_table) const {
  Judgement verdict;
  for (const Threshold& threshold : thresholds_) {
    const auto concerned = [&](const JudgedRow& row) { return threshold.concerns(row.record); };
    if (every_table || std::any_of(rows.begin(), rows.end(), concerned)) {
      threshold.judge(rows, verdict);
    } else {
      ++verdict.tables_for_other_runs;
    }
  }
  if (files_.thresholds && verdict.checks == 0) {
    ++verdict.checks;
    verdict.miss(*files_.thresholds,
                 "no table is for this run's ranks, nodes, collective, dtype, model and scale");
  }
  if (!files_.baselines.empty()) baseline_.judge(rows, files_.tolerance, verdict);
  return verdict;
}

Judgement Criteria::judge_run(std::span<const Record> records) const {
  std::vector<JudgedRow> rows;
  add_rows(rows, records);
  return judge(rows, false);
}

Judgement Criteria::judge_files(std::span<const ResultFile> files) const {
  std::deque<std::vector<Record>> runs;
  for (const ResultFile& file : files) {
    file.for_each([&](const Record& record, const Record& run) {
      if (&record == &run) runs.emplace_back();
      if (command_of(record).empty()) return;
      require_readable(record);
      runs.back().push_back(record);
    });
  }
  std::vector<JudgedRow> rows;
  for (const auto& run : runs) add_rows(rows, run);
  Judgement verdict = judge(rows, true);
  for (const ResultFile& file : files) {
    ++verdict.checks;
    if (!file.is_complete()) verdict.miss(file.name(), "the run did not complete");
    miss_failed_rows(file, verdict);
  }
  return verdict;
}

std::string report_verdict(const Judgement& verdict, Output& output) {
  const auto misses = std::ssize(verdict.misses);
  const std::string count =
      fmt::format("{} of {} missed", misses, counted(verdict.checks, "check"));
  std::string message = count + ":";
  for (const Record& miss : verdict.misses) {
    output.record(miss);
    message += fmt::format("\n  {} ({})", miss.at("reason").get<std::string>(),
                           miss.at("source").get<std::string>());
  }
  Record summary{{"record", "acceptance"},
                 {"accepted", misses == 0},
                 {"checks", verdict.checks},
                 {"misses", misses},
                 {"tables_for_other_runs", verdict.tables_for_other_runs},
                 {"rows_without_baseline", verdict.without_baseline},
                 {"rows_only_in_baseline", verdict.only_in_baseline}};
  if (!verdict.notes.empty()) summary["notes"] = verdict.notes;
  output.record(summary);
  std::vector<std::string> unjudged;
  const auto note = [&](int number, std::string_view noun, std::string_view why) {
    if (number > 0) unjudged.push_back(fmt::format("{} {}", counted(number, noun), why));
  };
  note(verdict.tables_for_other_runs, "table", "for other runs");
  note(verdict.without_baseline, "row", "without a baseline");
  note(verdict.only_in_baseline, "row", "only in the baseline");
  output.text(fmt::format("\n{}: {}.\n", misses == 0 ? "Accepted" : "NOT accepted", count));
  if (!unjudged.empty()) output.text(fmt::format("Not judged: {}.\n", list_of(unjudged, "and")));
  for (const std::string& remark : verdict.notes)
    output.text(wrap_text(fmt::format("Note: {}.", remark), page_width, 2));
  return misses == 0 ? "" : message;
}

}  // namespace gradex
