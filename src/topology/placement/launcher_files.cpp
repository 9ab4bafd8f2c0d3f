#include "topology/placement/launcher_files.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "core/text_file.hpp"

namespace gradex::topology {

void require_plain_host_name(const std::string& host) {
  const auto plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '-' || c == '.' || c == '_';
  };
  if (!host.empty() && host.front() != '-' && std::all_of(host.begin(), host.end(), plain)) return;
  fail("'{}' is not a valid host name for a launcher; name the hosts with --hosts", excerpt(host));
}

std::string rankfile(const PlacementPlan& plan) {
  std::string text;
  for (std::size_t rank = 0; rank < plan.ranks.size(); ++rank) {
    const RankLocation& location = plan.ranks[rank].location;
    require_plain_host_name(location.host);
    text += fmt::format("rank {}={} slot={}\n", rank, location.host,
                        location.domain[static_cast<std::size_t>(Level::core)]);
  }
  return text;
}

std::string slurm_hostfile(const PlacementPlan& plan) {
  std::string text;
  for (const PlannedRank& rank : plan.ranks) {
    require_plain_host_name(rank.location.host);
    text += rank.location.host + '\n';
  }
  return text;
}

std::string slurm_cpu_map(const PlacementPlan& plan) {
  return fmt::format("map_cpu:{}\n", fmt::join(plan.cpu_map, ","));
}

}  // namespace gradex::topology
