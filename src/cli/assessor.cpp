#include "cli/assessor.hpp"

#include "cli/criteria_flags.hpp"
#include "cli/forecast_flags.hpp"
#include "cli/workload_flags.hpp"
#include "collectives/catalogue.hpp"
#include "core/text.hpp"
#include "decision/from_results.hpp"
#include "fabric/catalogue.hpp"

namespace gradex {

Assessor::Assessor(const Arguments& arguments, Economics& economics,
                   std::map<std::string, ResultFile> files)
    : arguments_{arguments},
      economics_{economics},
      files_{std::move(files)},
      machine_{machine_of(arguments)},
      request_{step_request(arguments)} {}

void Assessor::prepare(const Quote& quote) {
  if (quote.fabric.empty()) {
    if (!files_.contains(quote.results))
      files_.emplace(quote.results,
                     read_results_or_log(read_log(quote.results), import_options(arguments_)));
    return;
  }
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

Candidate Assessor::assess(const Quote& quote) {
  Candidate candidate =
      quote.fabric.empty() ? from_file(quote) : blame(quote.name, [&] { return on_fabric(quote); });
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
  if (!quote.fabric.empty() && machines_.at(quote.name).host != machines_.at(first_name_).host)
    candidate.cautions.emplace_back(
        "The machine files differ in what messages and sums cost, so hosts are compared along with "
        "networks; one machine file for all compares networks alone.");
  if (candidate.loads)
    (*candidate.loads)["title"] = fmt::format("{}, {}", quote.name, candidate.algorithm);
  return candidate;
}

Prices Assessor::prices_for(const Quote& quote) {
  if (!quote.parts && !arguments_.given("--prices")) {
    if (!economics_.currency.empty() || quote.place != "--fabric")
      fail("{} has no price; add price = NUMBER to its quote, or give --prices FILE", quote.name);
    used_example_prices_ = true;
    return example_prices();
  }
  Prices prices = quote.parts ? *quote.parts : read_prices(arguments_.text("--prices"));
  if (economics_.currency.empty()) economics_.currency = prices.currency;
  if (!prices.currency.empty() && lower(prices.currency) != lower(economics_.currency))
    fail("{} is in {} and other prices in {}; convert all to one currency", prices.source,
         prices.currency, economics_.currency);
  return prices;
}

Workload Assessor::workload_on(int ranks) const {
  if (request_.model.empty()) fail("name the workload, as in --model llama3-8b");
  return make_workload(request_, ranks);
}

Candidate Assessor::from_file(const Quote& quote) const {
  Candidate candidate =
      best_in_results(files_.at(quote.results), arguments_.value("--error", parse_share),
                      [&](int ranks) { return workload_on(ranks); });
  if (!request_.model.empty() &&
      candidate.workload.at("model") != workload_on(candidate.ranks).model.name)
    fail("{} has steps of {}; leave --model out", quote.results,
         candidate.workload.at("model").dump());
  return candidate;
}

Candidate Assessor::on_fabric(const Quote& quote) {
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

}  // namespace gradex
