#pragma once

#include <optional>
#include <string>
#include <vector>

#include "collectives/catalogue.hpp"
#include "fabric/mapping.hpp"
#include "model/forecast.hpp"

namespace gradex {

struct ScenarioOptions {
  Mapping mapping = Mapping::aware;
  std::uint64_t seed = 1;
  Routing routing = Routing::spread;
  std::optional<int> ranks;  ///< By default, on every endpoint.
  int ranks_per_node = 1;
  std::optional<int> group_size;
  Extents grid;
  std::optional<int> servers;
  std::optional<std::size_t> segment_bytes;  ///< By default, only pipelines have segments.
  Effort effort;
};

/// Ranks placed on a fabric that must stay where it is.
struct Scenario {
  Scenario(const Fabric& on, ScenarioOptions asked);

  int ranks() const { return static_cast<int>(endpoints.size()); }
  /// What everyone together asks of an algorithm.
  Request request(Collective collective, int root = 0) const;
  /// `auto` becomes its choice. Throws Unsupported for what has no schedule that crosses a fabric.
  const Algorithm& resolve(const std::string& algorithm, const Request& asked,
                           std::size_t bytes) const;
  Forecast forecast(std::vector<Party> parties) const;
  double segment_bytes(const Forecast& forecast) const;
  /// Seconds below which no algorithm can finish, by the endpoints' ports and their distance.
  double lower_bound(const Problem& problem, double bytes, const Costs& costs) const;

  const Fabric& fabric;
  ScenarioOptions options;
  std::vector<int> endpoints;  ///< By rank.
  Groups groups;
  std::optional<Grid> grid;
};

/// Throws Unsupported where the schedules would not fit in memory.
Party party_of(const Algorithm& algorithm, const Problem& problem, std::vector<int> ranks);
Party party_of(const Algorithm& algorithm, const Problem& problem);
Party one_message(int from, int to);
std::vector<Party> alone(Party party);

/// Bytes a second over all of an endpoint's working ports.
double port_rate(const Fabric& fabric, int endpoint);

/// "latency", "summing", "copying" or "link A to B".
std::string bottleneck_of(const Strain& strain, const Fabric& fabric);

}  // namespace gradex
