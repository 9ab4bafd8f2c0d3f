#include "predict/simulator/scenario.hpp"

#include <algorithm>
#include <numeric>
#include <set>
#include <utility>

#include "core/errors.hpp"
#include "core/text.hpp"
#include "topology/placement/arrangement.hpp"

namespace gradex::predict {
namespace {

constexpr std::size_t max_stored_transfers = 9'000'000;

}  // namespace

Scenario::Scenario(const topology::Fabric& on, ScenarioOptions asked)
    : fabric{on}, options{std::move(asked)}, nodes{Groups::consecutive(1, 1)} {
  const int per_node = options.ranks_per_node;
  const auto usable = static_cast<int>(fabric.usable_endpoints().size());
  const int used = options.ranks ? ceil_div(*options.ranks, per_node) : usable;
  if (static_cast<double>(used) * per_node > topology::max_endpoints)
    fail("the job is past the limit of {} ranks", topology::max_endpoints);
  const topology::Arrangement placed =
      topology::arrange(fabric, {options.mapping, options.seed},
                        std::vector<std::string>(std::max(used, usable)), {});
  std::vector<int> units;
  for (int rank = 0; rank < options.ranks.value_or(used * per_node); ++rank) {
    endpoints.push_back(placed.endpoint[rank / per_node]);
    units.push_back(placed.unit[rank / per_node]);
  }
  nodes = Groups{endpoints};
  hints = topology::fabric_hints(fabric, options.mapping, endpoints, units, nodes.largest() > 1);
  hints.whole_messages = options.whole_messages;
  // As a hint, the grid is split among a layout's teams.
  if (!options.plan.grid.empty()) hints.grid = Grid{std::exchange(options.plan.grid, {})};
}

comm::CollectiveArgs Scenario::args(comm::Collective collective, DataType type,
                                    const std::string& algorithm, int root) const {
  comm::CollectiveArgs made{collective, type, 0, root, options.plan, hints};
  made.options.algorithm = algorithm;
  return made;
}

comm::Request Scenario::request(comm::Collective collective) const {
  return {collective, comm::groups_for(nodes, options.plan, hints), 0, options.plan.servers,
          hints.grid};
}

ScheduleSimulator Scenario::simulator(std::vector<CollectiveInstance> instances) const {
  return {std::move(instances), endpoints, fabric, options.routing, options.effort};
}

double Scenario::lower_bound(const comm::Problem& problem, double bytes, const Costs& costs) const {
  std::set<int> working;
  for (int rank = 0; rank < ranks(); ++rank) {
    if (problem.is_worker(rank)) working.insert(endpoints[rank]);
  }
  if (working.size() < 2) return 0;
  topology::Router router{fabric};
  double fastest = 0;
  int hops = 0;
  for (const int endpoint : working) {
    fastest = std::max(fastest, fabric.port_rate(endpoint));
    hops = std::max(hops, router.hops(endpoint, endpoints[problem.root]));
  }
  const double others = 1 - 1 / static_cast<double>(working.size());
  double buffers = others;
  if (problem.collective == comm::Collective::alltoall)
    buffers = others * ranks() / static_cast<double>(working.size());
  if (problem.collective == comm::Collective::allreduce && problem.servers.empty())
    buffers = 2 * others;
  if (problem.collective == comm::Collective::broadcast || !problem.servers.empty()) buffers = 1;
  const auto nearest = std::ranges::min_element(fabric.cables(), {}, &topology::Cable::latency);
  return std::max(buffers * bytes * costs.link_slowness / fastest,
                  hops * nearest->latency.count() + costs.message);
}

CollectiveInstance make_instance(std::vector<int> ranks,
                                 const std::function<comm::Schedule(int)>& schedule_of) {
  CollectiveInstance instance{std::move(ranks)};
  std::size_t stored = 0;
  for (int rank = 0; rank < std::ssize(instance.ranks); ++rank) {
    for (const comm::Lane& lane : instance.schedules.emplace_back(schedule_of(rank)).lanes) {
      for (const comm::Round& round : lane.rounds) stored += round.transfers.size();
    }
    if (stored > max_stored_transfers)
      fail<Unsupported>("its schedules are past the limit of {} transfers",
                        with_thousands(max_stored_transfers));
  }
  return instance;
}

CollectiveInstance make_instance(const comm::Algorithm& algorithm, const comm::Problem& problem) {
  std::vector<int> everyone(problem.ranks());
  std::iota(everyone.begin(), everyone.end(), 0);
  return make_instance(std::move(everyone),
                       [&](int rank) { return algorithm.schedule(problem, rank); });
}

CollectiveInstance one_message(int from, int to) {
  CollectiveInstance instance{{from, to}, std::vector<comm::Schedule>(2)};
  instance.schedules[0].lane().add_round({comm::send(1, {0, 1})});
  instance.schedules[1].lane().add_round({comm::receive(0, {0, 1})});
  return instance;
}

std::vector<CollectiveInstance> single_instance(CollectiveInstance instance) {
  std::vector<CollectiveInstance> instances;
  instances.push_back(std::move(instance));
  return instances;
}

std::string bottleneck_of(const ResourceLoad& load, const topology::Fabric& fabric) {
  const double busiest = load.busiest();
  if (load.latency >= busiest) return "latency";
  if (load.is_bound_by_summing()) return "summing";
  if (load.copying == busiest) return "copying";
  const auto link = static_cast<int>(
      std::max_element(load.link_busy.begin(), load.link_busy.end()) - load.link_busy.begin());
  return fmt::format("link {} to {}", fabric.name(fabric.from(link)), fabric.name(fabric.to(link)));
}

}  // namespace gradex::predict
