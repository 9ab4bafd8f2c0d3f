#include "imports/import.hpp"

#include <algorithm>

#include "core/errors.hpp"
#include "core/text.hpp"
#include "core/units.hpp"
#include "imports/rows.hpp"

namespace gradex {

TextFile read_log(const std::string& path) { return TextFile::read(path, 512 * MiB); }

bool is_result_file(const TextFile& file) { return file.text().find("\"record\"") != npos; }

Imported import_results(const TextFile& file, const ImportOptions& options) {
  if (is_result_file(file))
    fail("{} is gradex's own result file, and needs no import", file.name());
  ImportedRows rows{file, options};
  const std::vector<LogLine> lines = log_lines(file);
  read_osu(lines, rows);
  read_imb(lines, rows);
  read_nccl(lines, rows);
  if (rows.found.results.empty()) read_table(file, rows);
  if (rows.found.results.empty()) {
    fail(
        "{} holds no times{}; give the output of OSU, Intel MPI Benchmarks or nccl-tests with its "
        "headings, or CSV with the columns collective, ranks, bytes and time_us",
        file.name(), rows.found.warnings.empty() ? "" : " (" + rows.found.warnings.front() + ")");
  }
  std::stable_sort(rows.found.results.begin(), rows.found.results.end(),
                   [](const Record& a, const Record& b) { return a.at("line") < b.at("line"); });
  return rows.found;
}

}  // namespace gradex
