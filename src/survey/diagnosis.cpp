// Locates slow parts from the times of pairwise flows, by greedy set cover. A part is a host, a
// cable or a leaf's uplinks, in one direction or both. It is a suspect if at least 90% of the flows
// that must cross it are slow. The suspect that covers the most unexplained slow flows is reported,
// and that repeats until no suspect covers any. The remaining slow flows are attributed to one of a
// leaf's uplinks if they involve several hosts on both sides, and otherwise to their own path.
#include "survey/diagnosis.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

namespace gradex {
namespace {

constexpr double slow_share_of_a_part = 0.9;

/// If two parts explain equally many flows, the one whose kind is listed first is reported.
enum class PartKind { end, cable, uplinks };
enum class Way { both, out, in };  ///< `out` is from an end, a leaf or a cable's `a`.

struct Suspect {
  PartKind kind;
  Way way;
  int index;

  bool operator<(const Suspect& other) const {
    return std::tie(kind, way, index) < std::tie(other.kind, other.way, other.index);
  }
};

using FlowList = std::vector<int>;

class Inquiry {
 public:
  Inquiry(const Terrain& terrain, std::span<const FlowTime> times, double least_slowdown)
      : terrain_{terrain},
        fabric_{terrain.fabric()},
        times_{times},
        slowdown_{slowdowns(terrain, times, least_slowdown)} {
    for (int end = 0; fabric_ && end < terrain.ends(); ++end) end_at_[terrain.endpoint(end)] = end;
    for (int i = 0; i < std::ssize(times); ++i) {
      if (slowdown_[i] > 0) unexplained_.insert(i);
    }
    for (int i = 0; !unexplained_.empty() && i < std::ssize(times); ++i) trace(i);
  }

  std::vector<Finding> findings() {
    std::map<Suspect, FlowList> guilty = flows_of_;
    std::erase_if(guilty, [&](const auto& part) { return !is_slow_throughout(part.second); });
    while (blame_likeliest(guilty)) {
    }
    if (terrain_.is_of_ranks()) return findings_;
    while (blame_some_uplink()) {
    }
    while (!unexplained_.empty()) blame_path(times_[*unexplained_.begin()].flow);
    return findings_;
  }

 private:
  void note(PartKind kind, Way way, int index, int flow) {
    flows_of_[{kind, Way::both, index}].push_back(flow);
    if (way != Way::both) flows_of_[{kind, way, index}].push_back(flow);
  }

  void trace(int i) {
    const Flow flow = times_[i].flow;
    note(PartKind::end, Way::out, flow.from, i);
    note(PartKind::end, Way::in, flow.to, i);
    if (terrain_.crosses_leaves(flow)) {
      note(PartKind::uplinks, Way::out, terrain_.leaves()->group_of(flow.from), i);
      note(PartKind::uplinks, Way::in, terrain_.leaves()->group_of(flow.to), i);
    }
    for (const int link : terrain_.certain_links(flow)) {
      const auto reached = end_at_.find(fabric_->to(link));
      if (reached != end_at_.end() && reached->second != flow.to)
        note(PartKind::end, Way::both, reached->second, i);
      note(PartKind::cable, link % 2 == 0 ? Way::out : Way::in, link / 2, i);
    }
  }

  bool is_slow_throughout(const FlowList& flows) const {
    const auto slow =
        std::count_if(flows.begin(), flows.end(), [&](int i) { return slowdown_[i] > 0; });
    return static_cast<double>(slow) >= slow_share_of_a_part * static_cast<double>(flows.size());
  }

  FlowList still_open(FlowList flows) const {
    std::erase_if(flows, [&](int i) { return !unexplained_.contains(i); });
    return flows;
  }

  bool blame_likeliest(const std::map<Suspect, FlowList>& guilty) {
    FlowList most;
    const Suspect* likeliest = nullptr;
    for (const auto& [suspect, flows] : guilty) {
      FlowList open = still_open(flows);
      if (open.size() <= most.size()) continue;
      most = std::move(open);
      likeliest = &suspect;
    }
    if (!likeliest) return false;
    Finding finding = describe(*likeliest);
    for (const auto& [other, flows] : guilty) {
      const bool is_twin = other.kind == likeliest->kind && other.index != likeliest->index;
      if (is_twin && flows == guilty.at(*likeliest))
        finding.alternatives.push_back(describe(other).part);
    }
    conclude(std::move(finding), most);
    return true;
  }

  /// A single slow uplink among several affects only the flows that the switch routes over it.
  bool blame_some_uplink() {
    FlowList most;
    int leaf = -1;
    for (const auto& [suspect, flows] : flows_of_) {
      if (suspect.kind != PartKind::uplinks || suspect.way != Way::both) continue;
      FlowList open = still_open(flows);
      std::set<int> inside;
      std::set<int> outside;
      for (const int i : open) {
        for (const int end : {times_[i].flow.from, times_[i].flow.to})
          (terrain_.leaves()->group_of(end) == suspect.index ? inside : outside).insert(end);
      }
      if (open.size() <= most.size() || inside.size() < 2 || outside.size() < 2) continue;
      most = std::move(open);
      leaf = suspect.index;
    }
    if (leaf < 0) return false;
    Finding finding = describe({PartKind::uplinks, Way::both, leaf});
    finding.part = "one of " + finding.part;
    if (terrain_.leaves()->count() == 2)
      finding.alternatives = {"one of " + describe({PartKind::uplinks, Way::both, 1 - leaf}).part};
    conclude(std::move(finding), most);
    return true;
  }

  void blame_path(Flow flow) {
    FlowList flows = still_open(flows_of_.at({PartKind::end, Way::both, flow.from}));
    std::erase_if(flows, [&](int i) {
      return std::minmax(times_[i].flow.from, times_[i].flow.to) != std::minmax(flow.from, flow.to);
    });
    const std::string& from = terrain_.name(flow.from);
    conclude({"link",
              fmt::format("the path between {} and {}", from, terrain_.name(flow.to)),
              flows.size() == 1 ? "from " + from : "",
              {flow.from, flow.to}},
             flows);
  }

  Finding describe(const Suspect& suspect) const {
    const auto by_way = [&](const std::string& out, const std::string& in) {
      if (suspect.way == Way::both) return std::string{};
      return suspect.way == Way::out ? out : in;
    };
    if (suspect.kind == PartKind::end) {
      return {terrain_.is_of_ranks() ? "rank" : "host",
              terrain_.name(suspect.index),
              by_way("sending", "receiving"),
              {suspect.index}};
    }
    if (suspect.kind == PartKind::uplinks) {
      const auto hosts = terrain_.leaves()->members(suspect.index);
      return {"link",
              "the uplinks of " + terrain_.leaf_name(suspect.index),
              by_way("upwards", "downwards"),
              {hosts.begin(), hosts.end()}};
    }
    const Cable& cable = fabric_->cables()[suspect.index];
    return {"link", fabric_->cable_name(suspect.index),
            by_way("from " + fabric_->name(cable.a), "from " + fabric_->name(cable.b)),
            ends_near(cable)};
  }

  /// Returns the ends that the cable connects, or else the ends attached to its switches.
  std::vector<int> ends_near(const Cable& cable) const {
    std::set<int> at;
    std::set<int> behind;
    for (const int node : {cable.a, cable.b}) {
      if (end_at_.contains(node)) at.insert(end_at_.at(node));
      for (const FabricPort& port : fabric_->ports(node)) {
        if (end_at_.contains(port.peer)) behind.insert(end_at_.at(port.peer));
      }
    }
    const std::set<int>& near = at.empty() ? behind : at;
    return {near.begin(), near.end()};
  }

  void conclude(Finding finding, const FlowList& flows) {
    std::vector<double> factors;
    for (const int i : flows) {
      factors.push_back(slowdown_[i]);
      unexplained_.erase(i);
    }
    std::sort(factors.begin(), factors.end());
    finding.slowdown = factors[factors.size() / 2];
    finding.flows = static_cast<int>(flows.size());
    findings_.push_back(std::move(finding));
  }

  const Terrain& terrain_;
  const Fabric* fabric_;
  std::span<const FlowTime> times_;
  std::vector<double> slowdown_;
  std::map<int, int> end_at_;  ///< Maps a fabric endpoint to its end.
  std::map<Suspect, FlowList> flows_of_;
  std::set<int> unexplained_;
  std::vector<Finding> findings_;
};

}  // namespace

std::vector<double> slowdowns(const Terrain& terrain, std::span<const FlowTime> times,
                              double least_slowdown) {
  // Ranks are compared at equal distance, as shared caches are faster. Hosts are all compared.
  const auto like = [&](Flow flow) { return terrain.is_of_ranks() ? terrain.distance(flow) : 0; };
  std::map<int, std::vector<double>> medians;
  for (const FlowTime& time : times) medians[like(time.flow)].push_back(time.median);
  for (auto& entry : medians) std::sort(entry.second.begin(), entry.second.end());
  std::vector<double> factors;
  for (const FlowTime& time : times) {
    const std::vector<double>& peers = medians.at(like(time.flow));
    const double healthy = peers[peers.size() / 10];
    factors.push_back(time.low >= least_slowdown * healthy ? time.median / healthy : 0);
  }
  return factors;
}

std::vector<Finding> diagnose(const Terrain& terrain, std::span<const FlowTime> times,
                              double least_slowdown) {
  return Inquiry{terrain, times, least_slowdown}.findings();
}

}  // namespace gradex
