// A log is read in one pass. Each tool has a reader, and a line goes to the reader that last
// recognised one of its own titles or headings, so one file may hold the output of several tools.
#include "analyze/import/import.hpp"

#include <algorithm>
#include <array>

#include "analyze/import/readers.hpp"
#include "core/errors.hpp"
#include "core/text.hpp"
#include "core/units.hpp"

namespace gradex::analyze {
namespace {

/// Whether a benchmark, an MPI library or a launcher says in this line that the program died.
bool reports_death(const LogLine& line) {
  constexpr std::array signs{"test nccl failure",
                             "test cuda failure",
                             "test hip failure",
                             "test failure ",
                             "test timeout (",
                             "completion with error",
                             "failed to complete run_iter",
                             "mpi_abort was invoked",
                             "called mpi_abort",
                             "*** an error occurred in",
                             "fatal error in ",
                             "segmentation fault",
                             "(core dumped)",
                             "exited on signal",
                             "exited with non-zero status",
                             "bad termination of",
                             ": exited with exit code",
                             "srun: job step aborted"};
  if (line.text.starts_with('#') || line.has(" nccl info ")) return false;
  if (line.has("error: ") && (line.has(" cancelled ") || line.has(": task") ||
                              line.has("oom-kill") || line.has("oom_kill")))
    return true;
  return std::ranges::any_of(signs, [&](const char* sign) { return line.has(sign); });
}

void check_other_line(const LogLine& line, const LogReader* current, LogBuilder& log) {
  if (current != nullptr && current->hides_row(line)) {
    log.warn_of_cut_row(line.number);
  } else if (line.starts_with_digit() && line.figure(0) && line.figure(1)) {
    log.warn(line.number, "these figures are under no heading that gradex knows, and are left out");
  }
}

void read_text_log(std::string_view text, int first_line, LogBuilder& log) {
  const std::array readers{osu_reader(log), imb_reader(log), nccl_reader(log),
                           perftest_reader(log)};
  LogReader* current = nullptr;
  for (LogScanner scanner{text, first_line}; scanner.advance();) {
    const LogLine& line = scanner.line();
    const bool numeric = line.starts_with_digit();
    if (!numeric || log.command_continues()) log.note_command(line);
    if (line.returns_to_host)
      log.warn(line.number,
               "the output of several hosts is mixed, so a table may hold rows of each");
    if ((!numeric || line.text.find(':') != npos) && reports_death(line))
      log.fault(line.number, "the log reports an error: '{}'", excerpt(trim(line.original)));
    for (const auto& reader : readers) {
      if (numeric || !reader->recognises(line) || reader.get() == current) continue;
      if (current != nullptr) current->finish();
      current = reader.get();
      break;
    }
    if (current == nullptr || !current->read(line)) check_other_line(line, current, log);
  }
  if (current != nullptr) current->finish();
}

/// Text logs may stand before, between and after the documents.
void read_json_and_text(std::string_view rest, LogBuilder& log) {
  int line = 1;
  const auto skip = [&](std::size_t length) {
    line += static_cast<int>(std::ranges::count(rest.substr(0, length), '\n'));
    rest.remove_prefix(length);
  };
  if (rest.starts_with('{')) skip(read_nccl_json(rest, line, log));
  while (!rest.empty()) {
    const std::string_view text = rest.substr(0, find_nccl_json(rest));
    if (has_nccl_json(text))
      log.fault(line, "JSON of nccl-tests after this point is damaged, and is left out");
    read_text_log(text, line, log);
    skip(text.size());
    if (!rest.empty()) skip(read_nccl_json(rest, line, log));
  }
}

ImportedLog read_any_format(const TextFile& file, const ImportOptions& options) {
  LogBuilder log{file, options};
  if (has_nccl_json(file.text())) {
    read_json_and_text(file.text(), log);
    return log.finish();
  }
  read_text_log(file.text(), 1, log);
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
