#include "topology/fabric/wiring.hpp"

#include <algorithm>

#include "core/errors.hpp"
#include "core/groups.hpp"

namespace gradex::topology {
namespace {

void check_limit(long long count, int limit, std::string_view things) {
  if (count <= limit) return;
  fail("the fabric is past the limit of {} {}; describe a smaller one", limit, things);
}

}  // namespace

int Wiring::add_endpoint(std::string name) {
  check_limit(endpoints + 1, max_endpoints, "endpoints");
  names.push_back(std::move(name));
  return endpoints++;
}

void Wiring::add_endpoints(long long count) {
  check_limit(count, max_endpoints, "endpoints");
  for (int i = 0; i < count; ++i) add_endpoint(fmt::format("e{}", i));
}

void Wiring::add_grid(const Extents& extents, const Extents& board, std::string noun) {
  long long cells = 1;
  for (const int extent : extents) check_limit(cells *= extent, max_endpoints, "endpoints");
  add_endpoints(cells);
  grid = extents;
  units = {.noun = std::move(noun), .of_endpoint = std::vector<int>(endpoints)};
  for (int dimension = 0; dimension < dimensions_of(grid); ++dimension) {
    units.grid.push_back(grid[dimension] / board[dimension]);
    for (int endpoint = 0; endpoint < endpoints; ++endpoint) {
      int& unit = units.of_endpoint[endpoint];
      unit =
          unit * units.grid.back() + coordinate_along(grid, dimension, endpoint) / board[dimension];
    }
  }
}

int Wiring::add_switch(std::string name) {
  check_limit(switches() + 1, max_switches, "switches");
  names.push_back(std::move(name));
  return static_cast<int>(names.size()) - 1;
}

Cable& Wiring::connect(int a, int b, Medium medium, int dimension) {
  check_limit(std::ssize(cables) + 1, max_cables, "cables");
  cables.push_back({a, b, medium, static_cast<std::uint8_t>(dimension)});
  return cables.back();
}

void Wiring::group_by_switch(std::string noun) {
  std::vector<int> switch_of(endpoints, -1);
  for (const Cable& cable : cables) {
    const auto [endpoint, other] = std::minmax(cable.a, cable.b);
    if (endpoint < endpoints && switch_of[endpoint] < 0) switch_of[endpoint] = other;
  }
  const Groups groups{switch_of};
  units = {.noun = std::move(noun)};
  for (int endpoint = 0; endpoint < endpoints; ++endpoint) {
    units.of_endpoint.push_back(groups.group_of(endpoint));
  }
}

}  // namespace gradex::topology
