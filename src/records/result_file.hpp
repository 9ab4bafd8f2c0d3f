#pragma once

#include <string>
#include <vector>

#include "core/errors.hpp"
#include "core/text_file.hpp"
#include "core/units.hpp"
#include "records/run_record.hpp"

namespace gradex::records {

inline constexpr std::size_t max_result_file_bytes = 512 * MiB;

/// The records of one run of a command.
struct RecordedRun {
  std::string file;
  RunRecord header;
  std::vector<Record> records;  ///< The `run` record comes first.
  std::vector<int> lines;       ///< The line number of each record.

  template <RecordStruct T>
  std::vector<T> all() const {
    return records_as<T>(records);
  }

  /// The rows of one type whose status is ok.
  template <RecordStruct T>
  std::vector<T> timed() const {
    std::vector<T> rows = all<T>();
    std::erase_if(rows, [](const T& row) { return !row.ok(); });
    return rows;
  }

  /// Calls `visit(record)` for each record of one type, and names its line in any InputError.
  template <RecordStruct T>
  void for_each(const std::function<void(const T&)>& visit) const {
    for (const Record& record : records) {
      if (!record.is<T>()) continue;
      const T typed = record.as<T>();
      with_context(record.place(), [&] { visit(typed); });
    }
  }

  bool is_complete() const;
};

/// JSON Lines as gradex writes them: one run or several, with or without a launcher's noise, and
/// perhaps cut short.
struct ResultFile {
  static ResultFile read(const std::string& path);
  explicit ResultFile(const TextFile& file);
  explicit ResultFile(RecordedRun run) : name{run.file} { runs.push_back(std::move(run)); }

  std::string name;
  std::vector<RecordedRun> runs;  ///< At least one.
};

}  // namespace gradex::records
