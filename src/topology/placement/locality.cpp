#include "topology/placement/locality.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/text.hpp"

namespace gradex::topology {
namespace {

std::optional<std::string> domain_name(const RankLocation& location, Level level) {
  if (level == Level::host) return location.host;
  if (level == Level::leaf_switch) {
    return location.leaf_switch.empty() ? std::nullopt : std::optional{location.leaf_switch};
  }
  const int domain = location.domain[static_cast<std::size_t>(level)];
  if (domain < 0) return std::nullopt;
  return fmt::format("{} {}", location.host, domain);
}

}  // namespace

RankLocation RankLocation::of(const Topology& topology, std::string host, const CpuList& cpus) {
  RankLocation location{std::move(host)};
  for (const Level level : levels_in_host) {
    location.domain[static_cast<std::size_t>(level)] = topology.domain_of(level, cpus).value_or(-1);
  }
  return location;
}

std::string RankLocation::encode() const {
  return fmt::format("{}\n{}\n{}", host, leaf_switch, fmt::join(domain, "\n"));
}

RankLocation RankLocation::decode(const std::string& text) {
  const std::vector<std::string> fields = split(text, '\n');
  RankLocation location{fields.at(0), fields.at(1)};
  for (std::size_t i = 0; i < location.domain.size(); ++i)
    location.domain[i] = std::stoi(fields.at(2 + i));
  return location;
}

Locality locality_of(std::span<const RankLocation> locations) {
  Locality locality;
  for (std::size_t index = 0; index < level_names.names.size(); ++index) {
    const auto level = static_cast<Level>(index);
    std::vector<std::string> names;
    for (const RankLocation& location : locations) {
      if (const auto name = domain_name(location, level)) names.push_back(*name);
    }
    if (names.size() == locations.size()) locality.emplace(level, Groups::by_name(names));
  }
  return locality;
}

std::optional<Level> level_holding(const Locality& locality, const Groups& units) {
  std::optional<Level> best;
  for (const auto& [level, domains] : locality) {
    // A NUMA node or package that covers the whole host is reported as the host.
    if (level < Level::host && domains.count() == locality.at(Level::host).count()) continue;
    if (units.nested_in(domains) && (!best || domains.count() > locality.at(*best).count()))
      best = level;
  }
  return best;
}

std::string describe_fit(const Locality& locality, const Groups& units, std::string_view noun) {
  if (units.largest() == 1) return "";
  const auto level = level_holding(locality, units);
  if (!level) return fmt::format("At least one {} spans hosts.", noun);
  return fmt::format("Each {} lies within one {}.", noun, level_nouns[*level]);
}

}  // namespace gradex::topology
