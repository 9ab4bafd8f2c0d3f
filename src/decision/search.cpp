#include "decision/search.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "core/errors.hpp"
#include "decision/forecast_records.hpp"
#include "results/io_text.hpp"

namespace gradex {
namespace {

/// What the flow engine's times are good to.
constexpr double engine_resolution = 0.01;
/// Of the ways that lockstep arithmetic likes best, so many are looked at again.
constexpr std::size_t shortlist_length = 3;
constexpr std::size_t finalists = 2;
/// Everyone with everyone grows as the square, and never beats a ring's bytes.
constexpr int most_ranks_for_sharded_servers = 128;

struct Way {
  std::string algorithm;
  Mapping mapping;
  double seconds = 0;
};

class Search {
 public:
  Search(const Machine& machine, const Workload& workload, const std::vector<Program>& stages,
         const SearchOptions& options)
      : machine_{machine}, workload_{workload}, stages_{stages}, options_{options} {}

  Scenario scenario(const Fabric& fabric, Mapping mapping, Routing routing, bool quick) const {
    ScenarioOptions options = options_.scenario;
    options.mapping = mapping;
    options.routing = routing;
    options.effort = quick ? Effort{.lockstep = true, .most_messages = 0}
                           : Effort{.most_messages = 20'000, .budget = 8'000'000};
    return {fabric, options};
  }

  StepForecast forecast(const Scenario& scenario, const std::string& algorithm) const {
    return {scenario, workload_, stages_, algorithm, machine_.costs_on(scenario.fabric)};
  }

  std::vector<Way> all_ways(const Fabric& fabric) const {
    std::vector<Way> ways;
    std::set<std::vector<int>> placements;
    for (const Mapping mapping : options_.mappings) {
      const Scenario placed = scenario(fabric, mapping, Routing::single, true);
      const bool is_first = placements.empty();
      if (!placements.insert(placed.endpoints).second) continue;
      for (const Algorithm& algorithm : catalogue()) {
        if (suits(algorithm, placed, is_first))
          ways.push_back({std::string{algorithm.name}, mapping});
      }
    }
    return ways;
  }

  /// The fastest first, without those that cannot run.
  std::vector<Way> ranked(const Fabric& fabric, Routing routing, const std::vector<Way>& ways,
                          std::size_t most, bool quick) {
    std::vector<Way> timed;
    for (const Way& way : ways) {
      try {
        const StepForecast step =
            forecast(scenario(fabric, way.mapping, routing, quick), way.algorithm);
        // Where all is hidden, the shorter exchange is the safer.
        timed.push_back({way.algorithm, way.mapping, step.time() + 1e-9 * step.time(0)});
      } catch (const Unsupported& reason) {
        obstacle = fmt::format("{}: {}", way.algorithm, reason.what());
      }
    }
    std::stable_sort(timed.begin(), timed.end(),
                     [](const Way& a, const Way& b) { return a.seconds < b.seconds; });
    timed.resize(std::min(timed.size(), most));
    return timed;
  }

  std::optional<double> best_time(const Fabric& fabric, Routing routing,
                                  const std::vector<Way>& ways) {
    const std::vector<Way> best =
        ranked(fabric, routing, ranked(fabric, routing, ways, 1, true), 1, false);
    return best.empty() ? std::nullopt : std::optional{best.front().seconds};
  }

  std::string obstacle = "none serves this layout";

 private:
  bool suits(const Algorithm& algorithm, const Scenario& placed, bool first_mapping) const {
    const auto& named = options_.algorithms;
    if (!named.empty()) return std::find(named.begin(), named.end(), algorithm.name) != named.end();
    if (algorithm.is_auto())
      return !workload_.layout.is_plain() || placed.options.tuning != nullptr;
    if (algorithm.is_library() || !algorithm.serves(Collective::allreduce)) return false;
    // These follow the grid itself, wherever the ranks are on it.
    if (algorithm.uses_grid) return placed.hints.grid && first_mapping;
    return algorithm.pick_servers == nullptr || placed.ranks() <= most_ranks_for_sharded_servers;
  }

  const Machine& machine_;
  const Workload& workload_;
  const std::vector<Program>& stages_;
  const SearchOptions& options_;
};

/// Infinite where the failures cut an endpoint off. Nothing where too few links have a spare.
std::optional<double> time_with_failures(Search& search, const Fabric& fabric,
                                         const SearchOptions& options,
                                         const std::vector<Way>& ways) {
  if (options.failed_links == 0 || fabric.spec().find("fail-random-links") != std::string::npos)
    return std::nullopt;
  try {
    const Fabric damaged =
        load_fabric(fmt::format("{},fail-random-links={}", fabric.spec(), options.failed_links));
    if (damaged.usable_endpoints() != fabric.usable_endpoints()) return HUGE_VAL;
    return search.best_time(damaged, options.scenario.routing, ways);
  } catch (const CutApart&) {
    return HUGE_VAL;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

}  // namespace

Candidate best_on_fabric(const Fabric& fabric, const Machine& machine, const Workload& workload,
                         const std::vector<Program>& stages, const SearchOptions& options) {
  Search search{machine, workload, stages, options};
  const Routing routing = options.scenario.routing;
  const std::vector<Way> shortlist =
      search.ranked(fabric, routing, search.all_ways(fabric), shortlist_length, true);
  if (shortlist.empty()) fail("no algorithm can run this step; {}", search.obstacle);
  const std::vector<Way> leaders(shortlist.begin(),
                                 shortlist.begin() + std::min(finalists, shortlist.size()));
  const Way best = search.ranked(fabric, routing, leaders, 1, false).at(0);
  const Scenario scenario = search.scenario(fabric, best.mapping, routing, false);
  const StepForecast step = search.forecast(scenario, best.algorithm);
  const double error = machine.error.value_or(options.error);
  Candidate candidate{
      .kind = "predicted",
      .algorithm = best.algorithm,
      .ranks = scenario.ranks(),
      .step = step.time(),
      .compute = step.time(1, 0),
      .exchange = step.time(0),
      .samples =
          static_cast<double>(workload.batch) * workload.microbatches * workload.layout.replicas(),
      .noise = {step.time(1, 1 - engine_resolution), step.time(1, 1 + engine_resolution)},
      .under_error = StepRange{step.time(1, std::max(1 - error, 0.0)), step.time(1, 1 + error)},
      .other_routing = search.best_time(
          fabric, routing == Routing::single ? Routing::spread : Routing::single, shortlist),
      .workload = workload_labels(workload),
      .details = scenario_keys(scenario),
      .loads = loads_record(fabric, step.strain, "")};
  candidate.with_failures = time_with_failures(search, fabric, options, shortlist);
  candidate.cautions = cautions_about(scenario, machine);
  candidate.workload.update(
      {{"nodes", candidate.details.at("nodes")}, {"source", "a fabric's spec"}});
  const Costs costs = machine.costs_on(fabric);
  candidate.injection = port_rate(fabric, scenario.endpoints.front()) / costs.link_slowness;
  candidate.workload.update({{"dtype", data_type_names[workload.type]},
                             {"work_us", rounded(1e6 * workload.compute.count())}});
  candidate.details.update(strain_keys(step.strain, fabric, costs));
  candidate.details.update({{"method", method_names[step.method]},
                            {"error", error},
                            {"error_basis", machine.error ? "calibrated" : "assumed"}});
  if (candidate.details.at("bottleneck") == "summing")
    candidate.cautions.push_back(
        fmt::format("The sum_rate of {}, {}, bounds the exchange more than any link does; if "
                    "accelerators will do the sums, put their rate there.",
                    machine.name, format_byte_rate(1 / costs.sum_per_byte)));
  if (!step.note.empty()) candidate.details["extrapolated_from"] = step.note;
  if (!machine.name.empty()) candidate.details["machine"] = machine.name;
  return candidate;
}

}  // namespace gradex
