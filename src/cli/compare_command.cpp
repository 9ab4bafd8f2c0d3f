#include <map>

#include "cli/assessor.hpp"
#include "cli/commands.hpp"
#include "cli/exchange_flags.hpp"
#include "cli/fabric_flags.hpp"
#include "cli/forecast_flags.hpp"
#include "cli/output_flags.hpp"
#include "cli/workload_flags.hpp"
#include "core/text.hpp"
#include "decision/storage_limit.hpp"
#include "decision/verdict.hpp"
#include "results/decision_text.hpp"
#include "results/io_text.hpp"

namespace gradex {
namespace {

constexpr double example_accelerator_price = 25'000;

/// What the files and --fabric offer.
struct Offers : Quotes {
  std::map<std::string, ResultFile> files;
  std::vector<StorageLimit> storage;

  void add_results(const std::string& path, ResultFile file) {
    if (is_of_storage_alone(file)) {
      for (const StorageLimit& limit : storage_limits_in(file)) storage.push_back(limit);
      return;
    }
    quotes.push_back({.place = path, .results = path});
    files.emplace(path, std::move(file));
  }
};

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

Offers offers_from(const Arguments& arguments) {
  Offers all;
  if (const auto storage = given_storage(arguments)) all.storage.push_back(*storage);
  bool has_quote_file = false;
  for (const std::string& path :
       arguments.all("results").empty() ? std::vector<std::string>{} : result_paths(arguments)) {
    const TextFile file = read_log(path);
    if (!lower(path).ends_with(".toml") &&
        (is_result_file(file) || lower(file.text()).find("[[quote") == npos)) {
      all.add_results(path, read_results_or_log(file, import_options(arguments)));
      continue;
    }
    if (std::exchange(has_quote_file, true))
      fail("{} is a second file of quotes; put all in one", path);
    const Quotes read = parse_quotes(file);
    all.economics = read.economics;
    all.quotes.insert(all.quotes.end(), read.quotes.begin(), read.quotes.end());
  }
  for (const std::string& spec : arguments.all("--fabric"))
    all.quotes.push_back({.place = "--fabric", .fabric = spec});
  if (all.quotes.size() < 2)
    fail(
        "a comparison needs two candidates; give --fabric twice, a file of quotes, or two result "
        "files");
  std::map<std::string, int> uses;
  for (Quote& quote : all.quotes) {
    if (quote.name.empty()) quote.name = quote.fabric + quote.results;
    if (const int use = ++uses[quote.name]; use > 1) quote.name += fmt::format(" ({})", use);
  }
  if (arguments.given("--accelerator-price"))
    all.economics.accelerator_price = arguments.number("--accelerator-price", 0, 1e12);
  return all;
}

int compare(const Arguments& arguments) {
  Offers offers = offers_from(arguments);
  const OutputOptions where = output_options(arguments);
  if (where.path) OutputFile::require_free(*where.path, where.overwrite);
  Assessor assessor{arguments, offers.economics, std::move(offers.files)};
  for (const Quote& quote : offers.quotes) assessor.prepare(quote);
  std::vector<Candidate> candidates;
  candidates.reserve(offers.quotes.size());
  for (const Quote& quote : offers.quotes) candidates.push_back(assessor.assess(quote));
  const bool example_accelerators = !offers.economics.accelerator_price;
  if (example_accelerators) offers.economics.accelerator_price = example_accelerator_price;
  std::vector<Record> records = decide(candidates, offers.economics);
  records.back().update({{"example_prices", assessor.used_example_prices()},
                         {"example_accelerator_price", example_accelerators},
                         {"failed_links", arguments.integer("--failed-links", 0, 1'000'000)}});
  weigh_storage(candidates, offers.storage, records.back());

  Output output{where,
                {"candidate",
                 {"kind", "name", "fabric", "algorithm", "mapping", "ranks", "step_us",
                  "exposed_us", "samples_per_s", "cost", "power_w", "total_cost",
                  "samples_per_s_per_million", "break_even_price", "standing", "other_routing_us",
                  "with_failures_us", "method", "bottleneck"}}};
  output.record(run_record(arguments.command_line()));
  output.rows(records);
  for (const Candidate& candidate : candidates) {
    if (candidate.loads) output.record(*candidate.loads);
  }
  output.text(Decision{std::span{records}.first(candidates.size()), records.back()}.page());
  output.end(Ending::complete);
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
      .run = compare};
}

}  // namespace gradex
