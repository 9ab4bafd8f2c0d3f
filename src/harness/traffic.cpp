#include "harness/traffic.hpp"

#include <algorithm>

namespace gradex {

std::optional<std::vector<double>> traffic_of(const World& world, const Exchange& exchange) {
  std::vector<double> bytes_to_rank(world.size());
  if (!exchange.count_traffic(bytes_to_rank)) return std::nullopt;
  return bytes_to_rank;
}

double most_bytes_leaving(const World& world, const Groups& groups,
                          std::span<const double> bytes_to_rank) {
  const int mine = groups.group_of(world.rank());
  std::vector<double> leaving(groups.count());
  for (int rank = 0; rank < world.size(); ++rank) {
    if (groups.group_of(rank) != mine) leaving[mine] += bytes_to_rank[rank];
  }
  world.sum_over_ranks(leaving);
  return *std::max_element(leaving.begin(), leaving.end());
}

}  // namespace gradex
