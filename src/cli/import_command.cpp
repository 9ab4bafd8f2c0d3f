#include "cli/commands.hpp"
#include "cli/forecast_flags.hpp"
#include "cli/log.hpp"
#include "cli/output_flags.hpp"
#include "core/units.hpp"
#include "results/cells.hpp"
#include "results/table.hpp"

namespace gradex {
namespace {

/// A line for each test, whose sizes rise.
std::string imported_tests(const std::vector<Record>& results) {
  TextTable rows{{"line", "tool", "collective", "ranks", "sizes", "least", "GB/s", "statistic"}};
  for (std::size_t first = 0, end = 0; first < results.size(); first = end) {
    const Record& start = results[first];
    double least = HUGE_VAL;
    double most = 0;
    const auto goes_on = [&](const Record& next) {
      return next.at("collective") == start.at("collective") &&
             next.at("ranks") == start.at("ranks") &&
             next.at("bytes") > results[end - 1].at("bytes");
    };
    for (; end == first || (end < results.size() && goes_on(results[end])); ++end) {
      least = std::min(least, results[end].value("time_us", least));
      most = std::max(most, results[end].value("algbw_gbs", 0.0));
    }
    rows.push_back({start.at("line").dump(), start.at("tool"), start.at("collective"),
                    start.at("ranks").dump(), std::to_string(end - first),
                    most > 0 ? format_microseconds(least) : "-", format_figure(most),
                    start.value("statistic", "wrong results")});
  }
  return format_table("><<>>>><", rows);
}

int import_logs(const Arguments& arguments) {
  std::vector<Imported> logs;
  for (const std::string& path : result_paths(arguments))
    logs.push_back(import_results(read_log(path), import_options(arguments)));
  Output output{output_options(arguments),
                {"result",
                 {"kind", "collective", "algorithm", "ranks", "nodes", "bytes", "dtype", "status",
                  "time_us", "algbw_gbs", "busbw_gbs", "statistic", "tool", "source", "line"}}};
  output.record(run_record(arguments.command_line()));
  for (const Imported& log : logs) {
    for (const std::string& warning : log.warnings) log_warning(warning);
    output.rows(log.results);
    output.text(fmt::format("Imported from {}:\n{}\n",
                            log.results.front().at("source").get<std::string>(),
                            imported_tests(log.results)));
  }
  if (!arguments.given("--output"))
    output.text("Keep the rows with --output FILE.jsonl, or see them with --format csv.\n");
  output.end(Ending::complete);
  return exit_success;
}

}  // namespace

Command import_command() {
  return {.name = "import",
          .summary = "Read logs of OSU, Intel MPI Benchmarks and nccl-tests, or CSV, as results",
          .flags = with_output_flags(joined_flags(
              {{{"results", "FILE...", "The logs", "", true}, log_ranks_flag()}, import_flags()})),
          .examples =
              "  gradex import osu_latency.out osu_allreduce.out --ranks 64 --nodes 2 --output "
              "osu.jsonl\n",
          .run = import_logs};
}

}  // namespace gradex
