#include <cmath>

#include "measure/dispatch/examples.hpp"
#include "measure/dispatch/fixed_assignment.hpp"
#include "measure/dispatch/graph_file.hpp"
#include "measure/dispatch/values.hpp"
#include "support/checks.hpp"
#include "support/property.hpp"
#include "support/random_graph.hpp"

namespace gradex::test {
namespace {

measure::Graph graph_from(const std::string& text, int ranks) {
  measure::Graph graph = measure::read_graph({"g.toml", text});
  graph.lay_out(ranks);
  return graph;
}

measure::Graph example_on(measure::GraphExample example, int ranks) {
  return graph_from(measure::example_graph(example, ranks), ranks);
}

double planned_utilization(const measure::Graph& graph, const std::vector<int>& fixed = {}) {
  return graph.work().count() / graph.ranks /
         measure::schedule_ahead(graph, {.fixed = fixed}).length;
}

constexpr const char* three_components =
    "[[component]]\nname='a'\ncompute='1ms'\n[[component]]\nname='b'\ncompute='1ms'\n"
    "[[component]]\nname='c'\ncompute='1ms'\n";

TEST(GraphFile, MistakesAreRefusedByName) {
  const std::string task = "[[task]]\nname='t'\n";
  const std::string wide = "[[component]]\nname='wide'\ncompute='1ms'\nshards=3\n";
  const std::vector<std::pair<std::string, std::string>> cases{
      {task + "graph=['a -> b -> c', 'c -> b']", "g.toml:10: task 't' has a cycle: b -> c -> b"},
      {task + "graph='a -> a'", "cycle: a -> a"},
      {task + "graph='a -> decoder'", "g.toml:12: unknown component 'decoder'"},
      {task + "graph='a -> '", "lacks a name"},
      {task, "task 't' needs a line like graph"},
      {task + "graph='a'\nshare=0", "share must be"},
      {task + "graph='a'\nruns=100000\n[[task]]\nname='u'\nruns=100000\ngraph='a->b->c'",
       "limit of 500,000"},
      {task + "graph='a'\n" + task + "graph='b'", "another task named 't'"},
      {task + "grpah='a'", "did you mean 'graph'"},
      {task + "graph='a'\n[[component]]\nname='d'\ncompute=5", "with a unit"},
      {task + "graph='a'\n" + wide + "[[island]]\nname='x'\n[[island]]\nname='y'",
       "component 'wide' needs a slice of 3 ranks, and the largest island 'x' has 2"},
      {task + "graph='a'\n" + wide +
           "island='y'\n[[island]]\nname='x'\n[[island]]\nname='y'\nranks=1",
       "component 'wide' needs a slice of 3 ranks, and its island 'y' has 1"},
      {task + "graph='a'\n" + wide + "island='z'\n[[island]]\nname='x'", "unknown island 'z'"},
      {task + "graph='a'\n[[island]]\nname='x'\nranks=6", "need 6 ranks, and the job has 4"},
      {"", "needs a [[component]] and a [[task]]"},
  };
  for (const auto& [rest, complaint] : cases) {
    EXPECT_THAT(error_of([text = three_components + rest] { graph_from(text, 4); }),
                HasSubstr(complaint));
  }
}

TEST(GraphFile, ReadsAsPeopleSaveIt) {
  const measure::Graph graph =
      graph_from(std::string{"\xEF\xBB\xBF"} + three_components +
                     "\r\n[[Tasks]]\r\nName\t= 't'\r\nGRAPH = 'A , b \u2192 C'\r\n",
                 2);
  ASSERT_EQ(graph.vertices.size(), 3U);
  EXPECT_THAT(graph.vertices[2].inputs, ElementsAre(0, 1));
}

TEST(Pieces, CoverTheOutputAndReachEveryShard) {
  const auto pieces = measure::pieces_between({.shards = 2, .output_bytes = 600}, {.shards = 3});
  std::vector<std::tuple<int, int, std::size_t>> found;
  found.reserve(pieces.size());
  for (const measure::InputPiece& piece : pieces)
    found.emplace_back(piece.from_shard, piece.to_shard, piece.bytes);
  EXPECT_EQ(found, (decltype(found){{0, 0, 200}, {0, 1, 100}, {1, 1, 100}, {1, 2, 200}}));
}

TEST(Payloads, CarryAValueAndShowDamage) {
  const measure::Payloads payloads{100};
  std::vector<std::byte> bytes(payloads.of(65535, 100).begin(), payloads.of(65535, 100).end());
  EXPECT_EQ(payloads.value_in(bytes), 65535);
  bytes.back() ^= std::byte{1};
  EXPECT_EQ(payloads.value_in(bytes), std::nullopt);
}

TEST(Scheduler, HandsOutEveryNodeOnceInputsFirstWhateverFinishesWhen) {
  check_property([] {
    const int ranks = draw(1, 9);
    const measure::Graph graph = graph_from(random_graph(draw(0, 1 << 30), ranks), ranks);
    const bool one_by_one = draw(0, 1) == 1;
    measure::Scheduler scheduler{graph, {{1e-5, 1e-9}, one_by_one ? 1 : draw(1, 8), one_by_one}};
    std::vector<int> stage(graph.invocations);
    std::vector<measure::GraphInvocation> running;
    for (double now = 0; scheduler.has_work_left(); now += 1e-6 * draw(0, 300)) {
      while (const auto next = scheduler.next(now)) {
        RC_ASSERT(stage[graph.id_of(next->invocation)]++ == 0);
        for (const int input : graph.vertices[next->invocation.vertex].inputs)
          RC_ASSERT(stage[graph.id_of({input, next->invocation.run})] >= (one_by_one ? 2 : 1));
        RC_ASSERT(graph.island_of(next->first_rank) ==
                  graph.island_of(next->first_rank +
                                  graph.component_of(next->invocation.vertex).shards - 1));
        running.push_back(next->invocation);
      }
      RC_ASSERT(!running.empty());
      const auto done = running.begin() + draw<long>(0, std::ssize(running) - 1);
      ++stage[graph.id_of(*done)];
      scheduler.finish(*done, now);
      running.erase(done);
    }
  });
}

TEST(Scheduler, PlansAPipelineWithItsBubble) {
  EXPECT_NEAR(planned_utilization(example_on(measure::GraphExample::pipeline, 4)),
              16.0 / (16 + 4 - 1), 1e-9);
}

TEST(Scheduler, FreeSlicesFillWhatFixedOnesLeaveIdle) {
  for (const int ranks : {4, 6, 8, 16}) {
    const measure::Graph graph = example_on(measure::GraphExample::multitask, ranks);
    EXPECT_GT(planned_utilization(graph), 0.95) << ranks;
    EXPECT_LT(planned_utilization(graph, measure::best_fixed_assignment(graph, {}).first_ranks),
              0.85)
        << ranks;
  }
}

TEST(Scheduler, ServesTasksByTheirShares) {
  const measure::Graph graph = example_on(measure::GraphExample::shares, 4);
  const std::vector<measure::Assignment> order = measure::schedule_ahead(graph, {}).order;
  std::array<int, 3> invocations{};
  for (const measure::Assignment& each : std::span{order}.first(140))
    ++invocations.at(graph.vertices[each.invocation.vertex].task);
  EXPECT_NEAR(invocations[0], 20, 2);
  EXPECT_NEAR(invocations[1], 40, 2);
  EXPECT_NEAR(invocations[2], 80, 2);
}

TEST(FixedAssignment, CountsTheTimeOfCollectives) {
  measure::Graph graph = graph_from(
      "task=[{name='t',graph='a,b,c',runs=1}]\ncomponent=[{name='a',shards=2,compute='1ms'},"
      "{name='b',shards=2,compute='2ms'},{name='c',shards=2,compute='3ms'}]",
      4);
  graph.components[0].collective_time = Seconds{9e-3};
  const measure::FixedAssignment best = measure::best_fixed_assignment(graph, {});
  EXPECT_EQ(best.first_ranks[1], best.first_ranks[2]);
  EXPECT_NEAR(best.length, 10e-3, 1e-9);
}

TEST(FixedAssignment, IsAsGoodAsTryingThemAll) {
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    const measure::Graph graph = graph_from(random_graph(seed, 3), 3);
    double shortest = HUGE_VAL;
    const std::function<void(std::vector<int>)> try_all = [&](std::vector<int> firsts) {
      if (firsts.size() == graph.components.size()) {
        shortest = std::min(shortest, measure::schedule_ahead(graph, {.fixed = firsts}).length);
        return;
      }
      firsts.push_back(0);
      for (const int first : graph.slices_for(graph.components[firsts.size() - 1])) {
        firsts.back() = first;
        try_all(firsts);
      }
    };
    try_all({});
    const measure::FixedAssignment best = measure::best_fixed_assignment(graph, {});
    EXPECT_TRUE(best.is_best);
    EXPECT_NEAR(best.length, shortest, 1e-9) << seed;
  }
}

}  // namespace
}  // namespace gradex::test
