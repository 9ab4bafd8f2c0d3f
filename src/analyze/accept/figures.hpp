#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "records/analysis_records.hpp"
#include "records/row.hpp"

namespace gradex::analyze {

/// The keys of any benchmark's row that acceptance checks need. The keys that users name in
/// thresholds are read from `record`.
struct JudgedRow : records::Row {
  records::Record record;
  std::span<const records::Record> run;  ///< All records of its run.
  std::string command;                   ///< The command that writes such rows.
  std::string test, model, collective, algorithm, mode, policy, path, background, dtype;
  std::string operation = "sum", buffer_location = "host", statistic, source;
  std::optional<std::size_t> bytes, bucket_cap_bytes, line;
  std::vector<std::string> ends;
  int dedicated_servers = 0;
  double scale = 1;
  std::optional<records::Summary> time_us;
  bool has_interval = false;

  const char* time_key() const;
  void keys(records::Keys& k);
};

/// The records of a run that can be judged.
std::vector<JudgedRow> judged_rows(std::span<const records::Record> run);

/// A value with its confidence interval.
struct Figure {
  double value;
  double low;
  double high;
};

/// The keys of a command's records that a limit can be put on.
std::vector<std::string> figure_keys(std::string_view command);
/// Returns nothing if the record lacks the key.
std::optional<Figure> figure_of(const JudgedRow& row, const std::string& key);

/// The keys that say what a row measured, whichever run it is from, except those in `without`.
records::Record identity_of(const JudgedRow& row,
                            std::initializer_list<std::string_view> without = {});
/// "allreduce by ring at 1 MiB on 8 ranks".
std::string row_text(const JudgedRow& row);
/// Formats a value in the unit that its key implies.
std::string figure_text(const std::string& key, double value);

struct Judgement {
  records::AcceptanceRecord summary;
  std::vector<records::MissRecord> misses;

  /// Adds a remark under the verdict, unless it is already there.
  void note(std::string remark) {
    if (std::ranges::count(summary.notes, remark) == 0) summary.notes.push_back(std::move(remark));
  }

  /// Each counts one check.
  void pass() { ++summary.checks; }
  void miss(records::MissRecord missed) {
    ++summary.checks;
    misses.push_back(std::move(missed));
  }
};

}  // namespace gradex::analyze
