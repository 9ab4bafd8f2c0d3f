#include <algorithm>
#include <map>
#include <set>

#include "cli/commands.hpp"
#include "cli/criteria_flags.hpp"
#include "cli/exchange_flags.hpp"
#include "cli/fabric_flags.hpp"
#include "cli/forecast_flags.hpp"
#include "cli/output_flags.hpp"
#include "cli/workload_flags.hpp"
#include "core/text.hpp"
#include "decision/from_results.hpp"
#include "decision/search.hpp"
#include "decision/verdict.hpp"
#include "results/decision_text.hpp"
#include "results/table.hpp"

namespace gradex {
namespace {

constexpr double example_accelerator_price = 25'000;

Quotes quotes_from(const Arguments& arguments) {
  Quotes all;
  bool has_quote_file = false;
  for (const std::string& path :
       arguments.all("results").empty() ? std::vector<std::string>{} : result_paths(arguments)) {
    const TextFile file = read_log(path);
    if (!lower(path).ends_with(".toml") &&
        (is_result_file(file) || lower(file.text()).find("[[quote") == npos)) {
      all.quotes.push_back({.place = path, .results = path});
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

class Assessor {
 public:
  Assessor(const Arguments& arguments, Economics& economics)
      : arguments_{arguments},
        economics_{economics},
        machine_{machine_of(arguments)},
        request_{step_request(arguments)} {}

  /// All that is quick, so that a slip in the last quote does not wait for the first one's search.
  void prepare(const Quote& quote) {
    if (quote.fabric.empty()) return;
    const Fabric& fabric =
        fabrics_
            .try_emplace(quote.name, blame(quote.place, [&] { return load_fabric(quote.fabric); }))
            .first->second;
    machines_[quote.name] = quote.machine.empty() ? machine_ : read_machine(quote.machine);
    costs_[quote.name] = quote.price ? *quote.price : blame(quote.place, [&] {
      return cost_of(parts_of(fabric), prices_for(quote));
    });
    const int ranks = blame(quote.name, [&] {
      return Scenario{fabric, scenario_options(arguments_, machines_[quote.name])}.ranks();
    });
    if (first_name_.empty()) std::tie(first_name_, ranks_) = std::pair{quote.name, ranks};
    if (ranks != ranks_)
      fail(
          "{} and {} are not comparable: one has {} ranks and the other {}; use fabrics of one "
          "size, or --ranks N for a part of each",
          first_name_, quote.name, ranks_, ranks);
  }

  Candidate assess(const Quote& quote) {
    Candidate candidate = quote.fabric.empty()
                              ? from_file(quote)
                              : blame(quote.name, [&] { return on_fabric(quote); });
    candidate.name = quote.name;
    candidate.cost = quote.fabric.empty() ? quote.price : costs_.at(quote.name);
    candidate.watts = quote.watts;
    if (!quote.fabric.empty() && !quote.price && !quote.parts) {
      const Fabric& fabric = fabrics_.at(quote.name);
      rates_at_one_price_.insert(fabric.fastest_rate() / fabric.planes());
      if (rates_at_one_price_.size() > 1)
        candidate.cautions.emplace_back(
            "Links of different rates have the same prices here, which flatters the faster; give "
            "quotes.");
    }
    if (candidate.loads)
      (*candidate.loads)["title"] = fmt::format("{}, {}", quote.name, candidate.algorithm);
    return candidate;
  }

  bool used_example_prices = false;

 private:
  Prices prices_for(const Quote& quote) {
    if (!quote.parts && !arguments_.given("--prices")) {
      if (!economics_.currency.empty() || quote.place != "--fabric")
        fail("{} has no price; add price = NUMBER to its quote, or give --prices FILE", quote.name);
      used_example_prices = true;
      return example_prices();
    }
    Prices prices = quote.parts ? *quote.parts : read_prices(arguments_.text("--prices"));
    if (economics_.currency.empty()) economics_.currency = prices.currency;
    if (!prices.currency.empty() && lower(prices.currency) != lower(economics_.currency))
      fail("{} is in {} and other prices in {}; convert all to one currency", prices.source,
           prices.currency, economics_.currency);
    return prices;
  }

  Workload workload_on(int ranks) const {
    if (request_.model.empty()) fail("name the workload, as in --model llama3-8b");
    return make_workload(request_, ranks);
  }

  Candidate from_file(const Quote& quote) const {
    Candidate candidate = best_in_results(
        read_results_or_log(quote.results, import_options(arguments_)),
        arguments_.value("--error", parse_share), [&](int ranks) { return workload_on(ranks); });
    if (!request_.model.empty() &&
        candidate.workload.at("model") != workload_on(candidate.ranks).model.name)
      fail("{} has steps of {}; leave --model out", quote.results,
           candidate.workload.at("model").dump());
    return candidate;
  }

  Candidate on_fabric(const Quote& quote) {
    const Machine& machine = machines_.at(quote.name);
    SearchOptions options{.scenario = scenario_options(arguments_, machine),
                          .mappings = {Mapping::aware, Mapping::linear, Mapping::snake},
                          .error = arguments_.value("--error", parse_share),
                          .failed_links = arguments_.integer("--failed-links", 0, 1'000'000)};
    if (arguments_.given("--mapping"))
      options.mappings = {arguments_.value("--mapping", mapping_names)};
    for (const std::string& name : arguments_.items("--algo")) {
      if (lower(name) != "all")
        options.algorithms.emplace_back(blame("--algo", [&] { return find_algorithm(name).name; }));
    }
    if (!workload_) {
      workload_ = workload_on(ranks_);
      stages_ = stage_programs(
          *workload_,
          arguments_.optional_value("--bucket", parse_bucket).value_or(workload_->bucket_bytes()));
    }
    return best_on_fabric(fabrics_.at(quote.name), machine, *workload_, stages_, options);
  }

  const Arguments& arguments_;
  Economics& economics_;
  Machine machine_;
  WorkloadRequest request_;
  std::map<std::string, Fabric> fabrics_;
  std::map<std::string, Machine> machines_;
  std::map<std::string, double> costs_;
  std::set<double> rates_at_one_price_;
  std::string first_name_;
  int ranks_ = 0;
  std::optional<Workload> workload_;
  std::vector<Program> stages_;
};

/// Long names get a number, and are spelled out beneath.
std::string decision_page(const Decision& decision) {
  constexpr std::size_t longest_name = 24;
  std::string text;
  for (const std::string& paragraph : decision.paragraphs())
    text += wrap_text(paragraph, page_width) + "\n";
  std::string key;
  for (TextTable table : {decision.table(), decision.what_if_table()}) {
    key = table.empty() ? key : "";
    for (std::size_t i = 1; i < table.size(); ++i) {
      if (table[i][0].size() > longest_name)
        key += fmt::format(
            "[{}] {}\n", i,
            std::exchange(table[i][0],
                          fmt::format("[{}] {}", i, excerpt(table[i][0], longest_name - 7))));
    }
    if (!table.empty())
      text += format_table("<<" + std::string(table[0].size() - 2, '>'), table) + "\n";
  }
  return text + key;
}

int compare(const Arguments& arguments) {
  Quotes offers = quotes_from(arguments);
  const OutputOptions where = output_options(arguments);
  if (where.path) OutputFile::require_free(*where.path, where.overwrite);
  Assessor assessor{arguments, offers.economics};
  for (const Quote& quote : offers.quotes) assessor.prepare(quote);
  std::vector<Candidate> candidates;
  candidates.reserve(offers.quotes.size());
  for (const Quote& quote : offers.quotes) candidates.push_back(assessor.assess(quote));
  const bool example_accelerators = !offers.economics.accelerator_price;
  if (example_accelerators) offers.economics.accelerator_price = example_accelerator_price;
  std::vector<Record> records = decide(candidates, offers.economics);
  records.back().update({{"example_prices", assessor.used_example_prices},
                         {"example_accelerator_price", example_accelerators},
                         {"failed_links", arguments.integer("--failed-links", 0, 1'000'000)}});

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
  output.text(decision_page({std::span{records}.first(candidates.size()), records.back()}));
  output.end(Ending::complete);
  return exit_success;
}

}  // namespace

Command compare_command() {
  Flag fabrics = fabric_flag("A candidate; give it several times");
  fabrics.repeats = true;
  return {
      .name = "compare",
      .summary = "Say which fabric, quote or measured machine gives the most steps for the money",
      .flags = with_output_flags(joined_flags(
          {{{"results", "FILE...", "A TOML file of quotes, or a result file for each machine", "",
             true},
            fabrics,
            {"--prices", "FILE", "Prices of parts (default: example prices)"},
            {"--accelerator-price", "NUMBER",
             "Of each rank's accelerator and host (default: the quotes', or an example 25000)"},
            {"--algo", "A,B|all", "The algorithms to choose from", "all"},
            {"--mapping", "NAME", "The mapping (default: the best of aware, linear and snake)"},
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
