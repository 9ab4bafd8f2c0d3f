#include <map>
#include <set>

#include "core/random.hpp"
#include "measure/probe/diagnosis.hpp"
#include "measure/probe/rounds.hpp"
#include "support/checks.hpp"

namespace gradex::test {
namespace {

/// A fabric whose flows take as long as their slowest link makes them, give or take 8%.
class Surveyed {
 public:
  explicit Surveyed(const std::string& spec, bool exact_routes = true)
      : fabric{topology::load_fabric(spec)} {
    std::vector<std::string> names;
    for (const int endpoint : fabric.usable_endpoints()) names.push_back(fabric.name(endpoint));
    topology.emplace(
        measure::ProbeTopology::on_fabric(names, fabric, fabric.usable_endpoints(), exact_routes));
  }

  std::vector<measure::Finding> findings(const std::set<int>& slow_links,
                                         int all_up_to = 64) const {
    topology::Router router{fabric};
    Random random{slow_links.size()};
    std::vector<measure::FlowTime> times;
    for (const measure::Flow pair : measure::choose_pairs(topology->ends(), all_up_to, 1)) {
      for (const measure::Flow flow : {pair, pair.reversed()}) {
        double time = 1;
        for (const topology::LinkShare& used :
             router.route(flow.from, flow.to, topology::Routing::single))
          time = slow_links.contains(used.link) ? 2 : time;
        time *= 0.92 + 0.16 * random.fraction();
        times.push_back({flow, time, time});
      }
    }
    return measure::diagnose(*topology, times, 1.3);
  }

  std::set<int> links_at(int endpoint) const {
    std::set<int> links;
    for (const topology::FabricPort& port : fabric.ports(endpoint))
      links.insert({port.link, port.link ^ 1});
    return links;
  }

  std::set<int> links_of(const std::string& cable) const {
    return {2 * fabric.find_cable(cable), 2 * fabric.find_cable(cable) + 1};
  }

  topology::Fabric fabric;
  std::optional<measure::ProbeTopology> topology;
};

constexpr std::array surveyed_specs{"torus:4x4", "hxmesh:board=2x2,grid=2x2",
                                    "fattree:leaves=4,hosts=4,uplinks=2"};

TEST(Rounds, HoldEveryPairOnceInTheFewestRounds) {
  for (int ends = 2; ends < 20; ++ends) {
    const auto pairs = measure::choose_pairs(ends, 64, 1);
    std::set<std::pair<int, int>> distinct;
    for (const measure::Flow pair : pairs) distinct.insert(std::minmax(pair.from, pair.to));
    EXPECT_EQ(std::ssize(pairs), ends * (ends - 1) / 2);
    EXPECT_EQ(distinct.size(), pairs.size());
    EXPECT_EQ(std::ssize(
                  measure::conflict_free_rounds(measure::ProbeTopology::of_ranks(ends, {}), pairs)),
              ends - 1 + ends % 2);
  }
}

TEST(Rounds, ShareNoHostAndNoLink) {
  for (const char* spec : surveyed_specs) {
    const Surveyed surveyed{spec};
    topology::Router router{surveyed.fabric};
    for (const auto& round :
         measure::conflict_free_rounds(*surveyed.topology, measure::choose_pairs(16, 64, 1))) {
      std::set<std::pair<char, int>> used;
      for (const measure::Flow pair : round) {
        EXPECT_TRUE(used.emplace('h', pair.from).second && used.emplace('h', pair.to).second);
        for (const auto& link : router.route(pair.from, pair.to, topology::Routing::single))
          EXPECT_TRUE(used.emplace('f', link.link).second);
        for (const auto& link : router.route(pair.to, pair.from, topology::Routing::single))
          EXPECT_TRUE(used.emplace('b', link.link).second);
      }
    }
  }
}

TEST(Rounds, ASampleGivesEveryHostAsManyPartners) {
  std::map<int, std::set<int>> partners;
  for (const measure::Flow pair : measure::choose_pairs(1000, 16, 7)) {
    EXPECT_TRUE(partners[pair.from].insert(pair.to).second);
    partners[pair.to].insert(pair.from);
  }
  ASSERT_EQ(partners.size(), 1000U);
  for (const auto& entry : partners) EXPECT_EQ(entry.second.size(), 16U);
}

TEST(Rounds, PairingsAreMutualAndSeeded) {
  const std::vector<int> partners = measure::random_partners(9, 3);
  EXPECT_EQ(std::count(partners.begin(), partners.end(), -1), 1);
  for (int end = 0; end < 9; ++end)
    EXPECT_TRUE(partners[end] < 0 || partners[partners[end]] == end);
  EXPECT_EQ(partners, measure::random_partners(9, 3));
  EXPECT_NE(partners, measure::random_partners(9, 4));
}

TEST(Diagnosis, NamesEveryHostAndEveryCableAndNothingElse) {
  for (const char* spec : surveyed_specs) {
    const Surveyed surveyed{spec};
    EXPECT_TRUE(surveyed.findings({}).empty()) << spec;
    for (int host = 0; host < 16; ++host) {
      const auto found = surveyed.findings(surveyed.links_at(host));
      ASSERT_EQ(found.size(), 1U) << spec << " " << host;
      EXPECT_EQ(found[0].subject, "host");
      EXPECT_THAT(found[0].ends, ElementsAre(host));
      EXPECT_NEAR(found[0].slowdown, 2, 0.25);
    }
    for (int cable = 0; cable < surveyed.fabric.links() / 2; ++cable) {
      if (surveyed.fabric.ports(surveyed.fabric.from(2 * cable)).size() == 1) continue;
      const auto found = surveyed.findings({2 * cable, 2 * cable + 1});
      ASSERT_EQ(found.size(), 1U) << spec << " " << cable;
      std::vector<std::string> named = found[0].alternatives;
      named.push_back(found[0].part);
      EXPECT_THAT(named, testing::Contains(surveyed.fabric.cable_name(cable))) << spec;
    }
  }
}

TEST(Diagnosis, TellsTwoFaultsApartInASample) {
  const Surveyed surveyed{"fattree:leaves=16,hosts=16,uplinks=2"};
  std::set<int> slow = surveyed.links_at(200);
  slow.merge(surveyed.links_of("leaf3-spine0#2"));
  const auto found = surveyed.findings(slow, 32);
  ASSERT_EQ(found.size(), 2U);
  EXPECT_EQ(found[0].part, "leaf3-spine0#2");
  EXPECT_EQ(found[1].part, "e200");
}

TEST(Diagnosis, FindsTwoSlowHostsOfFour) {
  const Surveyed surveyed{"fattree:leaves=2,hosts=2"};
  std::set<int> slow = surveyed.links_at(0);
  slow.merge(surveyed.links_at(3));
  const auto found = surveyed.findings(slow);
  ASSERT_EQ(found.size(), 2U);
  EXPECT_EQ(found[0].part + found[1].part, "e0e3");
}

TEST(Diagnosis, SaysWhatItCannotTell) {
  const Surveyed two_leaves{"fattree:leaves=2,hosts=2,uplinks=1"};
  const measure::Finding either = two_leaves.findings(two_leaves.links_of("leaf1-spine0")).at(0);
  EXPECT_EQ(either.part, "leaf0-spine0");
  EXPECT_THAT(either.alternatives, ElementsAre("leaf1-spine0"));

  const Surveyed real{"fattree:leaves=4,hosts=4,uplinks=2", false};
  const auto found = real.findings(real.links_of("leaf2-spine0#2"));
  ASSERT_EQ(found.size(), 1U);
  EXPECT_EQ(found[0].part, "one of the uplinks of leaf2");
  EXPECT_THAT(found[0].ends, ElementsAre(8, 9, 10, 11));
  EXPECT_EQ(real.findings({real.fabric.ports(5).front().link}).at(0).direction, "sending");
}

TEST(Diagnosis, RanksThatShareNoCacheAreNotSlowForThat) {
  const Groups caches = Groups::consecutive(8, 4);
  const auto findings_with = [&](int slow_rank) {
    std::vector<measure::FlowTime> times;
    for (const measure::Flow pair : measure::choose_pairs(8, 64, 1)) {
      const double apart = caches.group_of(pair.from) == caches.group_of(pair.to) ? 1 : 3;
      const double time = apart * (pair.from == slow_rank || pair.to == slow_rank ? 2 : 1);
      times.insert(times.end(), {{pair, time, time}, {pair.reversed(), time, time}});
    }
    return measure::diagnose(measure::ProbeTopology::of_ranks(8, {caches}), times, 1.3);
  };
  EXPECT_TRUE(findings_with(-1).empty());
  EXPECT_EQ(findings_with(6).at(0).part, "rank 6");
}

}  // namespace
}  // namespace gradex::test
