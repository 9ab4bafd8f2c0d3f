#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "records/result_file.hpp"

namespace gradex::records {

/// How a measuring command's rows form the units that it measures, writes and resumes whole.
struct RowUnits {
  /// Returns the name of a row's unit, or an empty string for a record that is not a row.
  std::function<std::string(const Record&)> unit_of;
  std::size_t rows = 0;  ///< The rows per unit, or 0 if that varies.
};

/// What an earlier run left in its file.
struct Resumption {
  /// Returns nothing if the file is empty or ends inside its `run` record; the run then restarts.
  static std::optional<Resumption> read(const std::string& path, const RowUnits& units);

  /// Refuses a file that cannot be continued.
  Resumption(const RecordedRun& run, const RowUnits& units);

  /// Refuses a `run` record that describes another set-up.
  void require_same_setting(const RunRecord& run) const;

  /// Empty for a unit that was not finished.
  std::vector<Record> rows_of(const std::string& unit) const;

  std::string name;
  Record earlier_run;
  std::map<std::string, std::vector<Record>> finished;  ///< By unit.
  int kept_lines;  ///< Later lines hold an incomplete unit, or summaries that are recomputed.
};

}  // namespace gradex::records
