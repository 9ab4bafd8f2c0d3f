#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "collectives/catalogue.hpp"
#include "collectives/planner.hpp"
#include "predict/simulator/schedule_simulator.hpp"
#include "topology/fabric/mapping.hpp"

namespace gradex::predict {

struct ScenarioOptions {
  topology::Mapping mapping = topology::Mapping::aware;
  std::uint64_t seed = 1;
  topology::Routing routing = topology::Routing::spread;
  std::optional<int> ranks;  ///< By default, on every endpoint.
  int ranks_per_node = 1;
  PlanOptions plan;  ///< Its algorithm is not used.
  std::shared_ptr<const comm::SelectionTable> tuning;
  Effort effort;
  bool whole_messages = false;  ///< From the machine file.
};

/// Ranks placed on a fabric. The fabric must outlive this and not be moved.
struct Scenario {
  Scenario(const topology::Fabric& on, ScenarioOptions asked);

  int ranks() const { return static_cast<int>(endpoints.size()); }
  /// The planner's arguments for all ranks together, without a count.
  comm::CollectiveArgs args(comm::Collective collective, DataType type,
                            const std::string& algorithm, int root = 0) const;
  /// The request for a collective of all ranks.
  comm::Request request(comm::Collective collective) const;
  ScheduleSimulator simulator(std::vector<CollectiveInstance> instances) const;
  /// A lower bound in seconds for any algorithm, from injection bandwidth and hop latency.
  double lower_bound(const comm::Problem& problem, double bytes, const Costs& costs) const;

  const topology::Fabric& fabric;
  ScenarioOptions options;
  std::vector<int> endpoints;  ///< By rank.
  Groups nodes;
  TopologyHints hints;  ///< They include the grid of the options, if there is one.
};

/// Throws Unsupported where the schedules would not fit in memory.
CollectiveInstance make_instance(std::vector<int> ranks,
                                 const std::function<comm::Schedule(int)>& schedule_of);
CollectiveInstance make_instance(const comm::Algorithm& algorithm, const comm::Problem& problem);
CollectiveInstance one_message(int from, int to);
std::vector<CollectiveInstance> single_instance(CollectiveInstance instance);

/// "latency", "summing", "copying" or "link A to B".
std::string bottleneck_of(const ResourceLoad& load, const topology::Fabric& fabric);

}  // namespace gradex::predict
