#include "model/scenario.hpp"

#include <algorithm>
#include <numeric>
#include <set>

#include "core/errors.hpp"
#include "core/text.hpp"
#include "placement/arrangement.hpp"
#include "schedule/binding.hpp"

namespace gradex {
namespace {

constexpr std::size_t most_stored_transfers = 9'000'000;

}  // namespace

Scenario::Scenario(const Fabric& on, ScenarioOptions asked)
    : fabric{on}, options{std::move(asked)}, groups{Groups::consecutive(1, 1)} {
  const int per_node = options.ranks_per_node;
  const auto usable = static_cast<int>(fabric.usable_endpoints().size());
  const int nodes = options.ranks ? ceil_div(*options.ranks, per_node) : usable;
  if (static_cast<double>(nodes) * per_node > max_endpoints)
    fail("the job is past the limit of {} ranks", max_endpoints);
  const Arrangement placed = arrange(fabric, {options.mapping, options.seed},
                                     std::vector<std::string>(std::max(nodes, usable)), {});
  for (int rank = 0; rank < options.ranks.value_or(nodes * per_node); ++rank)
    endpoints.push_back(placed.endpoint[rank / per_node]);
  groups = per_node > 1 || !placed.groups ? Groups::consecutive(ranks(), per_node)
                                          : Groups{std::span{placed.unit}.first(nodes)};
  if (options.group_size) groups = Groups::consecutive(ranks(), *options.group_size);
  // Part of a torus is no torus.
  if (per_node == 1 && nodes == usable) grid = placed.grid;
  if (!options.grid.empty()) grid = Grid{options.grid};
}

Request Scenario::request(Collective collective, int root) const {
  return {collective, groups, root, options.servers, grid};
}

const Algorithm& Scenario::resolve(const std::string& algorithm, const Request& asked,
                                   std::size_t bytes) const {
  const Algorithm& named = algorithm == auto_name
                               ? best_algorithm(asked, bytes, false, options.ranks_per_node > 1)
                               : find_algorithm(algorithm);
  if (!named.schedule) fail<Unsupported>("the MPI library's schedule is not known");
  if (named.in_group == InGroup::only_shared) fail<Unsupported>("it does not cross a fabric");
  return named;
}

Forecast Scenario::forecast(std::vector<Party> parties) const {
  return {std::move(parties), endpoints, fabric, options.routing, options.effort};
}

double Scenario::segment_bytes(const Forecast& forecast) const {
  if (options.segment_bytes) return static_cast<double>(*options.segment_bytes);
  return forecast.is_pipeline() ? default_segment_bytes : 0;
}

double Scenario::lower_bound(const Problem& problem, double bytes, const Costs& costs) const {
  std::set<int> nodes;
  for (int rank = 0; rank < ranks(); ++rank) {
    if (problem.is_worker(rank)) nodes.insert(endpoints[rank]);
  }
  if (nodes.size() < 2) return 0;
  Router router{fabric};
  double fastest = 0;
  int hops = 0;
  for (const int node : nodes) {
    fastest = std::max(fastest, port_rate(fabric, node));
    hops = std::max(hops, router.hops(node, endpoints[problem.root]));
  }
  const double others = 1 - 1 / static_cast<double>(nodes.size());
  double buffers = others;
  if (problem.collective == Collective::alltoall)
    buffers = others * ranks() / static_cast<double>(nodes.size());
  if (problem.collective == Collective::allreduce && problem.servers.empty()) buffers = 2 * others;
  if (problem.collective == Collective::broadcast || !problem.servers.empty()) buffers = 1;
  const auto cables = fabric.cables();
  const auto nearest =
      std::min_element(cables.begin(), cables.end(),
                       [](const Cable& a, const Cable& b) { return a.latency < b.latency; });
  return std::max(buffers * bytes * costs.link_slowness / fastest,
                  hops * nearest->latency.count() + costs.message);
}

Party party_of(const Algorithm& algorithm, const Problem& problem, std::vector<int> ranks) {
  Party party{std::move(ranks)};
  std::size_t stored = 0;
  for (int rank = 0; rank < problem.ranks(); ++rank) {
    for (const Lane& lane : party.schedules.emplace_back(algorithm.schedule(problem, rank)).lanes) {
      for (const Step& step : lane.steps) stored += step.transfers.size();
    }
    if (stored > most_stored_transfers)
      fail<Unsupported>("its schedules are past the budget of {} transfers",
                        with_thousands(most_stored_transfers));
  }
  return party;
}

Party party_of(const Algorithm& algorithm, const Problem& problem) {
  std::vector<int> everyone(problem.ranks());
  std::iota(everyone.begin(), everyone.end(), 0);
  return party_of(algorithm, problem, std::move(everyone));
}

double port_rate(const Fabric& fabric, int endpoint) {
  double rate = 0;
  for (const FabricPort& port : fabric.ports(endpoint)) rate += fabric.cable_of(port.link).rate;
  return rate;
}

Party one_message(int from, int to) {
  Party party{{from, to}, std::vector<Schedule>(2)};
  party.schedules[0].lane().step({send(1, {0, 1})});
  party.schedules[1].lane().step({receive(0, {0, 1})});
  return party;
}

std::vector<Party> alone(Party party) {
  std::vector<Party> parties;
  parties.push_back(std::move(party));
  return parties;
}

std::string bottleneck_of(const Strain& strain, const Fabric& fabric) {
  const double busiest = strain.busiest();
  if (strain.latency >= busiest) return "latency";
  if (strain.summing == busiest) return "summing";
  if (strain.copying == busiest) return "copying";
  const auto link =
      static_cast<int>(std::max_element(strain.link_busy.begin(), strain.link_busy.end()) -
                       strain.link_busy.begin());
  return fmt::format("link {} to {}", fabric.name(fabric.from(link)), fabric.name(fabric.to(link)));
}

}  // namespace gradex
