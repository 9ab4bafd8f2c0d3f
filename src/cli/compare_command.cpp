#include <map>

#include "cli/commands.hpp"
#include "cli/criteria_flags.hpp"
#include "cli/exchange_flags.hpp"
#include "cli/fabric_flags.hpp"
#include "cli/forecast_flags.hpp"
#include "cli/log.hpp"
#include "cli/output_flags.hpp"
#include "cli/workload_flags.hpp"
#include "core/text.hpp"
#include "decision/compare.hpp"
#include "results/cells.hpp"

namespace gradex {
namespace {

std::optional<StorageLimit> given_storage(const Arguments& arguments) {
  if (arguments.given("--storage") != arguments.given("--sample-size"))
    fail(
        "--storage RATE and --sample-size SIZE go together; or list a result file of 'gradex io' "
        "with the others");
  if (!arguments.given("--storage")) return std::nullopt;
  const double rate = arguments.value("--storage", [](std::string_view text) {
    return blame("a result file of 'gradex io' needs no flag", [&] { return parse_rate(text); });
  });
  const auto bytes = static_cast<double>(arguments.value("--sample-size", parse_size));
  if (bytes == 0) fail("--sample-size must be above 0");
  return StorageLimit{format_byte_rate(rate), rate / bytes, bytes};
}

SearchOptions search_options(const Arguments& arguments) {
  SearchOptions options{.mappings = {Mapping::aware, Mapping::linear, Mapping::snake},
                        .error = arguments.value("--error", parse_share),
                        .failed_links = arguments.integer("--failed-links", 0, 1'000'000)};
  if (arguments.given("--mapping"))
    options.mappings = {arguments.value("--mapping", mapping_names)};
  for (const std::string& name : arguments.items("--algo")) {
    if (lower(name) != "all")
      options.algorithms.emplace_back(blame("--algo", [&] { return find_algorithm(name).name; }));
  }
  return options;
}

int run_compare(const Arguments& arguments) {
  CompareOptions options{
      .fabrics = arguments.all("--fabric"),
      .import = import_options(arguments),
      .storage = given_storage(arguments),
      .machine = machine_of(arguments),
      .scenario_for = [&](const Machine& machine) { return scenario_options(arguments, machine); },
      .search = search_options(arguments),
      .workload = step_request(arguments),
      .bucket_bytes = arguments.optional_value("--bucket", parse_bucket),
      .warn = log_warning};
  if (arguments.given("results")) options.files = result_paths(arguments);
  if (arguments.given("--prices")) options.prices_file = arguments.text("--prices");
  if (arguments.given("--accelerator-price"))
    options.accelerator_price = arguments.number("--accelerator-price", 0, 1e12);
  const OutputOptions where = output_options(arguments);
  if (where.path) OutputFile::require_free(*where.path, where.overwrite);

  const auto [decision, loads] = compare(options);
  Output output{where, csv_layout<Candidate>()};
  output.begin(RunRecord::starting(arguments.command_line()));
  output.rows(to_records(decision.candidates));
  output.record(decision.verdict);
  output.rows(to_records(loads));
  output.text(decision.page());
  output.end();
  return exit_success;
}

}  // namespace

Command compare_command() {
  return {
      .name = "compare",
      .summary = "Say which fabric, quote or measured machine gives the most steps for the money",
      .flags = with_output_flags(joined_flags(
          {{{"results", "FILE...",
             "A TOML file of quotes, or a result file for each machine; with one of 'gradex io', "
             "says if storage would hide the difference",
             "", true},
            fabric_flag("A candidate; give it several times").repeatable(),
            {"--prices", "FILE", "Prices of parts (default: example prices)"},
            {"--accelerator-price", "NUMBER",
             "Of each rank's accelerator and host (default: the quotes', or an example 25000)"},
            {"--storage", "RATE",
             "What storage gives the whole job, where 'gradex io' has not measured it"},
            {"--sample-size", "SIZE", "The bytes of a sample, for --storage"},
            Flag{"--algo", "A,B|all", "The algorithms to choose from", "all"}.among(
                algorithm_names()),
            Flag{"--mapping", "NAME", "The mapping (default: the best of aware, linear and snake)"}
                .among(mapping_names.list()),
            {"--error", "SHARE", "Of message times, where no machine file gives one", "10%"},
            {"--failed-links", "N", "How many to fail at random, to see what that changes", "3"}},
           forecast_step_flags("A name from 'gradex model', a config.json, or a CSV of tensors",
                               ""),
           forecast_flags(),
           import_flags()})),
      .examples =
          "  gradex compare --model llama3-8b --fabric hxmesh:board=2x2,grid=16x16 \\\n"
          "    --fabric fattree:endpoints=1024,planes=4\n"
          "  gradex compare quotes.toml --model gpt3 --machine loan.toml --output decision.jsonl\n"
          "  gradex compare vendor-a/step.jsonl vendor-b/step.jsonl\n",
      .run = run_compare};
}

}  // namespace gradex
