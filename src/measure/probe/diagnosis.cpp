// Locates slow parts from the times of pairwise flows, by greedy set cover. A part is a host, a
// cable or a leaf's uplinks, in one direction or both. It is a suspect if at least 90% of the flows
// that must cross it are slow. The suspect that covers the most unexplained slow flows is reported,
// and that repeats until no suspect covers any. The remaining slow flows are attributed to one of a
// leaf's uplinks if they involve several hosts on both sides, and otherwise to their own path.
#include "measure/probe/diagnosis.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

namespace gradex::measure {
namespace {

constexpr double min_slow_share = 0.9;

/// If two parts explain equally many flows, the one whose kind is listed first is reported.
enum class PartKind { end, cable, uplinks };
enum class FlowDirection { both, out, in };  ///< `out` is from an end, a leaf or a cable's `a`.

struct Suspect {
  PartKind kind;
  FlowDirection direction;
  int index;

  bool operator<(const Suspect& other) const {
    return std::tie(kind, direction, index) < std::tie(other.kind, other.direction, other.index);
  }
};

using FlowList = std::vector<int>;

class FaultSearch {
 public:
  FaultSearch(const ProbeTopology& topology, std::span<const FlowTime> times, double least_slowdown)
      : topology_{topology},
        fabric_{topology.fabric()},
        times_{times},
        slowdown_{slowdowns(topology, times, least_slowdown)} {
    for (int end = 0; fabric_ && end < topology.ends(); ++end)
      end_at_[topology.endpoint(end)] = end;
    for (int i = 0; i < std::ssize(times); ++i) {
      if (slowdown_[i] > 0) unexplained_.insert(i);
    }
    for (int i = 0; !unexplained_.empty() && i < std::ssize(times); ++i) trace(i);
  }

  std::vector<Finding> findings() {
    std::map<Suspect, FlowList> suspects = flows_of_;
    std::erase_if(suspects, [&](const auto& part) { return !is_mostly_slow(part.second); });
    while (report_best_suspect(suspects)) {
    }
    if (topology_.is_of_ranks()) return findings_;
    while (report_one_uplink()) {
    }
    while (!unexplained_.empty()) report_path(times_[*unexplained_.begin()].flow);
    return findings_;
  }

 private:
  void add_flow(PartKind kind, FlowDirection direction, int index, int flow) {
    flows_of_[{kind, FlowDirection::both, index}].push_back(flow);
    if (direction != FlowDirection::both) flows_of_[{kind, direction, index}].push_back(flow);
  }

  void trace(int i) {
    const Flow flow = times_[i].flow;
    add_flow(PartKind::end, FlowDirection::out, flow.from, i);
    add_flow(PartKind::end, FlowDirection::in, flow.to, i);
    if (topology_.crosses_leaves(flow)) {
      add_flow(PartKind::uplinks, FlowDirection::out, topology_.leaves()->group_of(flow.from), i);
      add_flow(PartKind::uplinks, FlowDirection::in, topology_.leaves()->group_of(flow.to), i);
    }
    for (const int link : topology_.unavoidable_links(flow)) {
      const auto reached = end_at_.find(fabric_->to(link));
      if (reached != end_at_.end() && reached->second != flow.to)
        add_flow(PartKind::end, FlowDirection::both, reached->second, i);
      add_flow(PartKind::cable, link % 2 == 0 ? FlowDirection::out : FlowDirection::in, link / 2,
               i);
    }
  }

  bool is_mostly_slow(const FlowList& flows) const {
    const auto slow =
        std::count_if(flows.begin(), flows.end(), [&](int i) { return slowdown_[i] > 0; });
    return static_cast<double>(slow) >= min_slow_share * static_cast<double>(flows.size());
  }

  FlowList unexplained_in(FlowList flows) const {
    std::erase_if(flows, [&](int i) { return !unexplained_.contains(i); });
    return flows;
  }

  bool report_best_suspect(const std::map<Suspect, FlowList>& suspects) {
    FlowList most;
    const Suspect* best = nullptr;
    for (const auto& [suspect, flows] : suspects) {
      FlowList open = unexplained_in(flows);
      if (open.size() <= most.size()) continue;
      most = std::move(open);
      best = &suspect;
    }
    if (!best) return false;
    Finding finding = describe(*best);
    for (const auto& [other, flows] : suspects) {
      const bool is_same_kind = other.kind == best->kind && other.index != best->index;
      if (is_same_kind && flows == suspects.at(*best))
        finding.alternatives.push_back(describe(other).part);
    }
    add_finding(std::move(finding), most);
    return true;
  }

  /// A single slow uplink among several affects only the flows that the switch routes over it.
  bool report_one_uplink() {
    FlowList most;
    int leaf = -1;
    for (const auto& [suspect, flows] : flows_of_) {
      if (suspect.kind != PartKind::uplinks || suspect.direction != FlowDirection::both) continue;
      FlowList open = unexplained_in(flows);
      std::set<int> inside;
      std::set<int> outside;
      for (const int i : open) {
        for (const int end : {times_[i].flow.from, times_[i].flow.to})
          (topology_.leaves()->group_of(end) == suspect.index ? inside : outside).insert(end);
      }
      if (open.size() <= most.size() || inside.size() < 2 || outside.size() < 2) continue;
      most = std::move(open);
      leaf = suspect.index;
    }
    if (leaf < 0) return false;
    Finding finding = describe({PartKind::uplinks, FlowDirection::both, leaf});
    finding.part = "one of " + finding.part;
    if (topology_.leaves()->count() == 2)
      finding.alternatives = {"one of " +
                              describe({PartKind::uplinks, FlowDirection::both, 1 - leaf}).part};
    add_finding(std::move(finding), most);
    return true;
  }

  void report_path(Flow flow) {
    FlowList flows = unexplained_in(flows_of_.at({PartKind::end, FlowDirection::both, flow.from}));
    std::erase_if(flows, [&](int i) {
      return std::minmax(times_[i].flow.from, times_[i].flow.to) != std::minmax(flow.from, flow.to);
    });
    const std::string& from = topology_.name(flow.from);
    add_finding({"link",
                 fmt::format("the path between {} and {}", from, topology_.name(flow.to)),
                 flows.size() == 1 ? "from " + from : "",
                 {flow.from, flow.to}},
                flows);
  }

  Finding describe(const Suspect& suspect) const {
    const auto by_direction = [&](const std::string& out, const std::string& in) {
      if (suspect.direction == FlowDirection::both) return std::string{};
      return suspect.direction == FlowDirection::out ? out : in;
    };
    if (suspect.kind == PartKind::end) {
      return {topology_.is_of_ranks() ? "rank" : "host",
              topology_.name(suspect.index),
              by_direction("sending", "receiving"),
              {suspect.index}};
    }
    if (suspect.kind == PartKind::uplinks) {
      const auto hosts = topology_.leaves()->members(suspect.index);
      return {"link",
              "the uplinks of " + topology_.leaf_name(suspect.index),
              by_direction("upwards", "downwards"),
              {hosts.begin(), hosts.end()}};
    }
    const topology::Cable& cable = fabric_->cables()[suspect.index];
    return {"link", fabric_->cable_name(suspect.index),
            by_direction("from " + fabric_->name(cable.a), "from " + fabric_->name(cable.b)),
            ends_near(cable)};
  }

  /// Returns the ends that the cable connects, or else the ends attached to its switches.
  std::vector<int> ends_near(const topology::Cable& cable) const {
    std::set<int> at;
    std::set<int> behind;
    for (const int node : {cable.a, cable.b}) {
      if (end_at_.contains(node)) at.insert(end_at_.at(node));
      for (const topology::FabricPort& port : fabric_->ports(node)) {
        if (end_at_.contains(port.peer)) behind.insert(end_at_.at(port.peer));
      }
    }
    const std::set<int>& near = at.empty() ? behind : at;
    return {near.begin(), near.end()};
  }

  void add_finding(Finding finding, const FlowList& flows) {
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

  const ProbeTopology& topology_;
  const topology::Fabric* fabric_;
  std::span<const FlowTime> times_;
  std::vector<double> slowdown_;
  std::map<int, int> end_at_;  ///< Maps a fabric endpoint to its end.
  std::map<Suspect, FlowList> flows_of_;
  std::set<int> unexplained_;
  std::vector<Finding> findings_;
};

}  // namespace

std::vector<double> slowdowns(const ProbeTopology& topology, std::span<const FlowTime> times,
                              double least_slowdown) {
  // Ranks are compared at equal distance, as shared caches are faster. Hosts are all compared.
  const auto class_of = [&](Flow flow) {
    return topology.is_of_ranks() ? topology.distance(flow) : 0;
  };
  std::map<int, std::vector<double>> medians;
  for (const FlowTime& time : times) medians[class_of(time.flow)].push_back(time.median);
  for (auto& entry : medians) std::sort(entry.second.begin(), entry.second.end());
  std::vector<double> factors;
  for (const FlowTime& time : times) {
    const std::vector<double>& peers = medians.at(class_of(time.flow));
    const double healthy = peers[peers.size() / 10];
    factors.push_back(time.low >= least_slowdown * healthy ? time.median / healthy : 0);
  }
  return factors;
}

std::vector<Finding> diagnose(const ProbeTopology& topology, std::span<const FlowTime> times,
                              double least_slowdown) {
  return FaultSearch{topology, times, least_slowdown}.findings();
}

}  // namespace gradex::measure
