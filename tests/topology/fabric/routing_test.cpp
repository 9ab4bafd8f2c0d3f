#include "topology/fabric/routing.hpp"

#include <fmt/format.h>

#include <cmath>
#include <set>

#include "core/ranges.hpp"
#include "support/checks.hpp"
#include "support/property.hpp"
#include "topology/fabric/measures.hpp"

namespace gradex::test {
namespace {

std::string draw_spec() {
  const int a = draw(1, 3);
  const int b = draw(1, 3);
  const int c = draw(1, 5);
  const int d = draw(2, 5);
  const int radix = draw(4, 8);
  const std::vector<std::string> specs{
      fmt::format("torus:{}x{}x{}", a, c, d),
      fmt::format("torus:{}x{},board={}x1,fail-random-boards={}", a * d, c, a, b - 1),
      fmt::format("hxmesh:board={}x{},grid={}x{},radix={}", a, b, c, d, radix),
      fmt::format("hxmesh:board={}x{},grid=3x{},radix={},fail-random-boards=1", a, b, d, radix),
      fmt::format("hyperx:{}x{}x{},radix={}", a, c, d, radix),
      fmt::format("hyperx:{}x{},hosts={}", c, d, a),
      fmt::format("fattree:endpoints={},radix={},taper={}", b * c * d, radix, a),
      fmt::format("dragonfly:groups={},routers={},hosts={},global=2", c, d, a)};
  return fmt::format("{},fail-random-links={},seed={}", specs[draw(0, 7)], draw(0, 1) * draw(1, 5),
                     draw(0, 999));
}

topology::Fabric draw_fabric() {
  const std::string spec = draw_spec();
  RC_LOG() << spec;
  try {
    return topology::load_fabric(spec);
  } catch (const InputError&) {
    RC_DISCARD("the failures disconnect it");
  }
}

int draw_endpoint(const topology::Fabric& fabric) {
  const auto usable = fabric.usable_endpoints();
  return usable[draw<std::size_t>(0, usable.size() - 1)];
}

/// The most flows on a link when every endpoint sends to `peer_of` itself.
template <class Peer>
double contention(const topology::Fabric& fabric, topology::Routing routing, const Peer& peer_of) {
  topology::LinkLoads loads{fabric, routing};
  for (int source = 0; source < fabric.endpoints(); ++source) loads.add(source, peer_of(source), 1);
  return loads.busiest().value().bytes;
}

TEST(Routing, EverySingleStepLeadsCloserOverAWorkingCable) {
  check_property([] {
    const topology::Fabric fabric = draw_fabric();
    topology::Router router{fabric};
    for (int trial = 0; trial < 4; ++trial) {
      const int destination = draw_endpoint(fabric);
      const auto distances = topology::distances_from(fabric, destination);
      for (int vertex = 0; vertex < fabric.vertices(); ++vertex) {
        const auto link = router.next_link(vertex, destination);
        RC_ASSERT(link.has_value() ==
                  (vertex != destination && distances[vertex] != topology::Distances::unreachable));
        if (!link) continue;
        const int next = fabric.to(*link);
        RC_ASSERT(fabric.from(*link) == vertex && !fabric.cable_of(*link).failed);
        RC_ASSERT(distances[next] == distances[vertex] - 1);
        RC_ASSERT(next == destination || fabric.forwards(next));
      }
    }
  });
}

TEST(Routing, RoutesConserveFlowAndAreShortest) {
  check_property([] {
    const topology::Fabric fabric = draw_fabric();
    topology::Router router{fabric};
    for (int trial = 0; trial < 12; ++trial) {
      const int source = draw_endpoint(fabric);
      const int destination = draw_endpoint(fabric);
      std::vector<double> balance(fabric.vertices());
      balance[source] += 1;
      balance[destination] -= 1;
      double length = 0;
      const topology::Routing routing =
          trial % 4 == 0 ? topology::Routing::single : topology::Routing::spread;
      for (const auto& part : router.route(source, destination, routing)) {
        RC_ASSERT(!fabric.cable_of(part.link).failed);
        balance[fabric.from(part.link)] -= part.share;
        balance[fabric.to(part.link)] += part.share;
        length += part.share;
      }
      const auto unbalanced = [](double left) { return std::abs(left) > 1e-9; };
      RC_ASSERT(std::none_of(balance.begin(), balance.end(), unbalanced));
      RC_ASSERT(std::abs(length - topology::distances_from(fabric, source)[destination]) < 1e-9);
    }
  });
}

TEST(Routing, TheDiameterIsTheLongestRoute) {
  check_property([] {
    const topology::Fabric fabric = draw_fabric();
    const auto usable = fabric.usable_endpoints();
    int longest = 0;
    for (const int source : usable) {
      const auto distances = topology::distances_from(fabric, source);
      for (const int destination : usable) longest = std::max(longest, distances[destination]);
    }
    RC_ASSERT(topology::diameter_of(fabric).links == longest);
  });
}

TEST(Routing, UntaperedTreesCarryShiftsAndExchangesWithoutContention) {
  for (const char* spec :
       {"fattree:leaves=4,hosts=4", "fattree:endpoints=32,radix=8", "fattree:endpoints=64,radix=8",
        "fattree:endpoints=128,radix=8", "fattree:endpoints=256,radix=8",
        "fattree:leaves=4,hosts=8,radix=16", "fattree:leaves=8,hosts=8,radix=24"}) {
    const topology::Fabric fabric = topology::load_fabric(spec);
    const int count = fabric.endpoints();
    for (int step = 1; step < count; ++step) {
      SCOPED_TRACE(fmt::format("{} step {}", spec, step));
      ASSERT_EQ(
          contention(fabric, topology::Routing::single, [&](int e) { return (e + step) % count; }),
          1);
      ASSERT_EQ(contention(fabric, topology::Routing::single, [&](int e) { return e ^ step; }), 1);
    }
  }
}

TEST(Routing, TaperSharesTheUplinksEvenly) {
  const topology::Fabric fabric = topology::load_fabric("fattree:leaves=4,hosts=8,uplinks=2");
  for (const auto routing : {topology::Routing::single, topology::Routing::spread}) {
    EXPECT_DOUBLE_EQ(contention(fabric, routing, [](int e) { return e ^ 8; }), 4);
  }
}

TEST(Routing, TiesOnEvenRingsUseBothDirections) {
  const topology::Fabric fabric = topology::load_fabric("torus:8x8");
  for (const auto routing : {topology::Routing::single, topology::Routing::spread}) {
    EXPECT_EQ(contention(fabric, routing, [](int e) { return e ^ 4; }), 2);
    EXPECT_EQ(contention(fabric, routing, [](int e) { return e ^ 32; }), 2);
  }
}

TEST(Routing, ToriAreCrossedInDimensionOrder) {
  const topology::Fabric fabric = topology::load_fabric("torus:5x5");
  topology::Router router{fabric};
  std::vector<int> visited;
  for (const auto& part : router.route(0, 14, topology::Routing::single))
    visited.push_back(fabric.to(part.link));
  EXPECT_THAT(visited, ElementsAre(5, 10, 14));
}

TEST(Routing, FourNeighboursAreBehindFourPorts) {
  for (const char* spec :
       {"torus:4x4", "torus:3x6", "hxmesh:board=2x2,grid=2x2", "hxmesh:board=3x4,grid=1x1",
        "hxmesh:board=4x4,grid=2x3", "hxmesh:board=2x2,grid=8x8,radix=8", "hyperx:4x4",
        "hxmesh:board=1x2,grid=9x5,radix=6"}) {
    const topology::Fabric fabric = topology::load_fabric(spec);
    const int rows = fabric.grid()[0];
    const int columns = fabric.grid()[1];
    topology::Router router{fabric};
    for (int endpoint = 0; endpoint < fabric.endpoints(); ++endpoint) {
      const auto towards = [&](int down, int right) {
        return router.next_link(endpoint, wrap(endpoint / columns + down, rows) * columns +
                                              wrap(endpoint + right, columns));
      };
      const std::set ports{towards(0, 1), towards(0, -1), towards(1, 0), towards(-1, 0)};
      ASSERT_EQ(ports.size(), 4U) << spec << " from " << endpoint;
    }
  }
}

TEST(Routing, ServesSixteenThousandEndpoints) {
  const auto opposite = [](int e) { return e ^ 8192; };
  EXPECT_EQ(contention(topology::load_fabric("fattree:endpoints=16384"), topology::Routing::single,
                       opposite),
            1);
  EXPECT_EQ(contention(topology::load_fabric("torus:128x128"), topology::Routing::single, opposite),
            32);
}

TEST(LinkLoads, TheBusiestLinkIsTheOneThatTakesLongest) {
  topology::Fabric fabric = topology::load_fabric("torus:8");
  for (int cable = 0; cable < fabric.links() / 2; ++cable) fabric.set_rate(cable, 100);
  fabric.set_rate(fabric.find_cable("e4-e5"), 10);
  topology::LinkLoads loads{fabric, topology::Routing::single};
  loads.add(3, 3, 900);
  EXPECT_FALSE(loads.busiest());
  loads.add(0, 2, 500);
  loads.add(5, 4, 100);
  const auto busiest = loads.busiest().value();
  EXPECT_EQ(fabric.from(busiest.link), 5);
  EXPECT_DOUBLE_EQ(busiest.time.count(), 10);
  EXPECT_EQ(loads.bytes()[busiest.link ^ 1], 0);
  loads.clear();
  EXPECT_FALSE(loads.busiest());
}

TEST(LinkLoads, RefuseAFailedEndpoint) {
  const topology::Fabric fabric = topology::load_fabric("torus:4x4,fail-node=e5");
  topology::LinkLoads loads{fabric, topology::Routing::spread};
  EXPECT_THAT(error_of([&] { loads.add(0, 5, 1); }), HasSubstr("e5 has failed"));
  EXPECT_THAT(error_of([&] { loads.add(16, 0, 1); }), HasSubstr("no endpoint 16"));
}

}  // namespace
}  // namespace gradex::test
