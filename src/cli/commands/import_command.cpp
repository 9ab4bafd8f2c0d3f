#include "cli/commands/commands.hpp"
#include "cli/flags/import_flags.hpp"
#include "cli/flags/output_flags.hpp"
#include "cli/log.hpp"

namespace gradex::cli {
namespace {

/// Rows become records only here, a few at a time, because a log may hold millions.
void write_records(const analyze::ImportedLog& log, records::Output& output) {
  constexpr std::size_t batch = 256;
  std::vector<records::Record> records;
  for (const analyze::ImportedRow& row : log.rows) {
    records.emplace_back(analyze::to_result(log, row));
    if (records.size() == batch) output.rows(std::exchange(records, {}));
  }
  output.rows(records);
}

int import_logs(const Arguments& arguments) {
  std::vector<analyze::ImportedLog> logs;
  for (const std::string& path : result_paths(arguments)) {
    logs.push_back(analyze::import_log(analyze::read_log(path), import_options(arguments)));
    for (const std::string& warning : logs.back().warnings) log_warning(warning);
  }
  const records::OutputOptions options = output_options(arguments);
  records::Output output{
      options,
      {records::Result::type,
       "kind collective algorithm ranks nodes bytes dtype status time_us algbw_gbs busbw_gbs "
       "statistic tool source line operation buffer_location concurrent_groups"}};
  output.begin(records::RunRecord::starting(arguments.command_line()));
  for (const analyze::ImportedLog& log : logs) {
    if (options.path || options.format != records::Format::table) write_records(log, output);
    output.text(analyze::import_summary(log));
  }
  if (!arguments.given("--output"))
    output.text("Save the rows with --output FILE.jsonl, or see them with --format csv.\n");
  output.end(analyze::ending_of(logs));
  return exit_success;
}

}  // namespace

Command import_command() {
  return {.name = "import",
          .summary = "Convert OSU, IMB, nccl-tests and perftest logs, or CSV, to gradex results",
          .flags = with_output_flags(joined_flags(
              {{{"results", "FILE...", "The logs to import", "", true}, log_ranks_flag()},
               import_flags()})),
          .examples =
              "  gradex import osu_latency.out osu_allreduce.out --ranks 64 --nodes 2 --output "
              "osu.jsonl\n",
          .run = import_logs};
}

}  // namespace gradex::cli
