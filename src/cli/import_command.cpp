#include <functional>
#include <utility>

#include "cli/commands.hpp"
#include "cli/forecast_flags.hpp"
#include "cli/output_flags.hpp"
#include "core/text.hpp"
#include "core/units.hpp"

namespace gradex {
namespace {

/// Rows become records only here, a few at a time, because a log may hold millions.
void write_records(const ImportedLog& log, Output& output) {
  constexpr std::size_t batch = 256;
  std::vector<Record> records;
  for (const ImportedRow& row : log.rows) {
    records.push_back(to_record(log, row));
    if (records.size() == batch) output.rows(std::exchange(records, {}));
  }
  output.rows(records);
}

void write_json_lines(const ImportedLog& log, const std::function<void(std::string_view)>& write) {
  std::string text;
  for (const ImportedRow& row : log.rows) {
    append_json_line(text, log, row);
    if (text.size() < 256 * KiB) continue;
    write(text);
    text.clear();
  }
  write(text);
}

int import_logs(const Arguments& arguments) {
  std::vector<ImportedLog> logs;
  for (const std::string& path : result_paths(arguments))
    logs.push_back(import_with_warnings(read_log(path), import_options(arguments)));
  OutputOptions options = output_options(arguments);
  // JSON Lines are written directly, which is several times faster than through Records.
  std::optional<OutputFile> file;
  if (options.path && !lower(*options.path).ends_with(".csv"))
    file.emplace(*std::exchange(options.path, std::nullopt), options.overwrite);
  Output output{options,
                {"result",
                 {"kind", "collective", "algorithm", "ranks", "nodes", "bytes", "dtype", "status",
                  "time_us", "algbw_gbs", "busbw_gbs", "statistic", "tool", "source", "line",
                  "operation", "buffer_location", "concurrent_groups"}}};
  const Record run = run_record(arguments.command_line());
  output.record(run);
  if (file) file->append(to_json_line(run));
  for (const ImportedLog& log : logs) {
    if (file) write_json_lines(log, [&](std::string_view text) { file->append(text); });
    if (options.path || options.format == Format::csv) {
      write_records(log, output);
    } else if (options.format == Format::json) {
      write_json_lines(log, write_standard_output);
    }
    output.text(import_summary(log));
  }
  if (file) {
    file->append(to_json_line({{"record", "end"}, {"status", "complete"}}));
    file->close();
  }
  if (!arguments.given("--output"))
    output.text("Keep the rows with --output FILE.jsonl, or see them with --format csv.\n");
  output.end(Ending::complete);
  return exit_success;
}

}  // namespace

Command import_command() {
  return {.name = "import",
          .summary = "Read logs of OSU, IMB, nccl-tests and perftest, or CSV, as results",
          .flags = with_output_flags(joined_flags(
              {{{"results", "FILE...", "The logs", "", true}, log_ranks_flag()}, import_flags()})),
          .examples =
              "  gradex import osu_latency.out osu_allreduce.out --ranks 64 --nodes 2 --output "
              "osu.jsonl\n",
          .run = import_logs};
}

}  // namespace gradex
