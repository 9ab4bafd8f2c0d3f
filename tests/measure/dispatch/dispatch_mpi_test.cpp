#include "comm/runtime/session.hpp"
#include "measure/dispatch/graph_file.hpp"
#include "measure/dispatch/graph_runner.hpp"
#include "support/checks.hpp"
#include "support/random_graph.hpp"

namespace gradex::test {
namespace {

TEST(Dispatch, RandomGraphsEndWithTheOutputsOfOneProcessUnderEveryPolicy) {
  const auto world = comm::Session::world({.timeout = std::chrono::seconds{60}});
  comm::World& everyone = *world;
  measure::Device device{measure::ComputeKind::accelerator, everyone.waiter().mode()};
  for (std::uint64_t seed = 0; seed < (everyone.size() > 8 ? 2U : 10U); ++seed) {
    measure::Graph graph = measure::read_graph(
        {"random", random_graph(100 * seed + everyone.size(), everyone.size())});
    graph.lay_out(everyone.size());
    const measure::DispatchOptions options{.ahead = 1 + static_cast<int>(seed % 4),
                                           .plan = {.send_bytes = seed % 2 == 0 ? GiB : 4 * KiB}};
    measure::GraphRunner passes{everyone, graph, options, device, {}, false};
    for (const measure::Component& component : graph.components)
      EXPECT_EQ(component.collective_time.count() > 0, component.collective.has_value());
    for (const measure::Policy policy :
         {measure::Policy::fixed, measure::Policy::sequential, measure::Policy::pathways}) {
      const measure::Pass pass = passes.run(policy);
      EXPECT_EQ(pass.wrong, std::nullopt) << seed;
      EXPECT_EQ(pass.digest, measure::reference_digest(graph)) << seed;
    }
  }
}

}  // namespace
}  // namespace gradex::test
