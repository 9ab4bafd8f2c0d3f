// A log is read in one pass. Each tool has a reader, and a line goes to the reader that last
// recognised one of its own titles or headings, so one file may hold the output of several tools.
#include "analyze/import/import.hpp"

#include <array>

#include "analyze/import/readers.hpp"
#include "core/errors.hpp"
#include "core/text.hpp"
#include "core/units.hpp"

namespace gradex::analyze {
namespace {

void read_text_log(const TextFile& file, LogBuilder& log) {
  const std::array readers{osu_reader(log), imb_reader(log), nccl_reader(log),
                           perftest_reader(log)};
  LogReader* current = nullptr;
  for (LogScanner scanner{file.text()}; scanner.advance();) {
    const LogLine& line = scanner.line();
    const bool numeric = line.starts_with_digit();
    if (!numeric || log.command_continues()) log.note_command(line);
    for (const auto& reader : readers) {
      if (numeric || !reader->recognises(line) || reader.get() == current) continue;
      if (current != nullptr) current->finish();
      current = reader.get();
      break;
    }
    const bool handled = current != nullptr && current->read(line);
    if (!handled && numeric && line.words.size() > 1 && line.figure(0) && line.figure(1))
      log.warn(line.number,
               "these figures are under no heading that gradex knows, and are left out");
  }
  if (current != nullptr) current->finish();
}

ImportedLog read_any_format(const TextFile& file, const ImportOptions& options) {
  LogBuilder log{file, options};
  if (is_nccl_json(file)) {
    read_nccl_json(file, log);
    return log.finish();
  }
  read_text_log(file, log);
  if (log.row_count() > 0) return log.finish();
  LogBuilder table{file, options};
  return read_csv(file, table) ? table.finish() : log.finish();
}

}  // namespace

TextFile read_log(const std::string& path) { return TextFile::read(path, 512 * MiB); }

bool is_result_file(const TextFile& file) { return file.text().find("\"record\"") != npos; }

ImportedLog import_log(const TextFile& file, const ImportOptions& options) {
  if (is_result_file(file))
    fail("{} is gradex's own result file, and needs no import", file.name());
  ImportedLog log = read_any_format(file, options);
  if (log.rows.empty()) {
    fail(
        "{} holds no times{}; give the output of OSU, Intel MPI Benchmarks, nccl-tests or perftest "
        "with its headings, or CSV with the columns collective, ranks, bytes and time_us",
        file.name(), log.warnings.empty() ? "" : " (" + log.warnings.front() + ")");
  }
  return log;
}

}  // namespace gradex::analyze
