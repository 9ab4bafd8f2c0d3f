#include "analyze/report/page.hpp"
#include "cli/commands/commands.hpp"
#include "cli/flags/import_flags.hpp"
#include "cli/flags/output_flags.hpp"
#include "records/analysis_records.hpp"

namespace gradex::cli {
namespace {

int write_report(const Arguments& arguments) {
  const std::string page =
      analyze::report_page(read_results_or_logs(arguments), arguments.text("--title"));
  records::OutputOptions options = output_options(arguments);
  const std::string path = std::exchange(options.path, std::nullopt).value_or("report.html");
  records::OutputFile{path, options.overwrite}.write(page);
  records::Output output{options, records::csv_layout<records::ReportRecord>()};
  output.begin(records::RunRecord::starting(arguments.command_line()));
  output.record(records::ReportRecord{path, page.size()});
  output.text(fmt::format("Wrote {}.\n", path));
  output.end();
  return exit_success;
}

}  // namespace

Command report_command() {
  return {.name = "report",
          .summary = "Turn result files into a self-contained HTML report",
          .flags = with_output_as(
              {"HTML", ".html .htm"}, "The page to write (default: report.html)",
              joined_flags({{results_flag(),
                             {"--title", "TEXT", "The page's heading", "Interconnect report"},
                             log_ranks_flag()},
                            import_flags()})),
          .examples = "  gradex report decision.jsonl loan/*.jsonl --output report.html\n",
          .run = write_report};
}

}  // namespace gradex::cli
