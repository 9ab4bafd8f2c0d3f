#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "analyze/import/import.hpp"
#include "support/checks.hpp"
#include "support/scratch_dir.hpp"

namespace gradex::test {

using testing::IsEmpty;

inline std::string sample_log(const std::string& name) {
  return contents_of(GRADEX_SOURCE_DIR "/tests/analyze/import/logs/" + name);
}

/// The values of some keys as "a b c;" for each row, with "-" for a key that the row lacks.
inline std::string imported_keys(const std::string& text, const std::vector<std::string>& keys,
                                 const analyze::ImportOptions& options = {}) {
  const analyze::ImportedLog log = analyze::import_log(TextFile{"log", text}, options);
  std::string rows;
  for (const analyze::ImportedRow& row : log.rows) {
    const records::Json record = records::Record{analyze::to_result(log, row)}.json();
    std::vector<std::string> cells;
    for (const std::string& key : keys) {
      const records::Json value = record.value(key, records::Json("-"));
      if (value.is_number_float()) {
        cells.push_back(fmt::format("{:.5g}", value.get<double>()));
      } else {
        cells.push_back(value.is_string() ? value.get<std::string>() : value.dump());
      }
    }
    rows += fmt::format("{};", fmt::join(cells, " "));
  }
  return rows;
}

inline std::string imported(const std::string& text, const analyze::ImportOptions& options = {}) {
  return imported_keys(text, {"collective", "ranks", "bytes", "time_us"}, options);
}

inline std::vector<std::string> import_warnings(const std::string& text,
                                                const analyze::ImportOptions& options = {}) {
  return analyze::import_log(TextFile{"log", text}, options).warnings;
}

inline std::string import_fault(const std::string& text) {
  return analyze::import_log(TextFile{"log", text}, {.assumed_ranks = 2}).fault;
}

}  // namespace gradex::test
