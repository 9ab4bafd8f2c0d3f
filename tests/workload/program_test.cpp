#include "workload/program.hpp"

#include <set>

#include "support/checks.hpp"
#include "support/property.hpp"
#include "workload/buckets.hpp"
#include "workload/stragglers.hpp"
#include "workload/teams.hpp"

namespace gradex::test {
namespace {

workload::Program program_of(const workload::WorkloadRequest& request, int ranks, int stage = 0) {
  const workload::Workload workload = workload::make_workload(request, ranks);
  return workload::step_program(workload, stage, workload.bucket_bytes());
}

std::vector<std::size_t> counts_on(const workload::Program& program, workload::Stream stream,
                                   std::optional<comm::Collective> collective = {}) {
  std::vector<std::size_t> counts;
  for (const workload::StepMessage& message : program.messages) {
    if (message.stream == stream && message.collective == collective.value_or(message.collective))
      counts.push_back(message.count);
  }
  return counts;
}

TEST(Layouts, FillTheRanksThatAreLeft) {
  EXPECT_EQ(workload::parse_layout("data", 6).text(), "data=6");
  EXPECT_EQ(workload::parse_layout("PP=2, tp=4", 16).text(), "data=2,pipeline=2,operator=4");
  EXPECT_EQ(workload::parse_layout("sharded=2,pipeline", 6).text(), "sharded=2,pipeline=3");
  EXPECT_EQ(workload::parse_layout("expert", 4).replicas(), 4);
}

TEST(Layouts, ThatDoNotFitAreRefused) {
  const auto error = [](const char* model, const char* layout, int ranks) {
    return error_of([&] { workload::make_workload({.model = model, .layout = layout}, ranks); });
  };
  EXPECT_THAT(error("gpt2", "data=2,pipeline=3", 8),
              HasSubstr("multiplies to 6, and there are 8 ranks"));
  EXPECT_THAT(error("gpt2", "pipeline=3", 8), HasSubstr("a multiple of 3 ranks"));
  EXPECT_THAT(error("gpt2", "data=65536,pipeline=65536", 8), HasSubstr("4294967296"));
  EXPECT_THAT(error("gpt2", "pipelin=2", 8), HasSubstr("did you mean 'pipeline'"));
  EXPECT_THAT(error("gpt2", "data=2,sharded=4", 8), HasSubstr("twice"));
  EXPECT_THAT(error("gpt2", "2x2x2", 8), HasSubstr("not a layout"));
  EXPECT_THAT(error("gpt2", "operator=8", 8), HasSubstr("the 12 attention heads"));
  EXPECT_THAT(error("gpt2", "pipeline", 16), HasSubstr("at most 14 stages"));
  EXPECT_THAT(error("resnet50", "expert=2", 8), HasSubstr("has no experts"));
}

TEST(LayoutMap, LaysStagesAndShardsAlongDifferentDimensions) {
  const workload::LayoutMap map{workload::parse_layout("pipeline=4,operator=4", 16), Grid{{4, 4}}};
  EXPECT_THAT(map.team(5, {workload::Axis::operators}), ElementsAre(4, 5, 6, 7));
  EXPECT_THAT(map.team(5, {workload::Axis::pipeline}), ElementsAre(1, 5, 9, 13));
}

TEST(LayoutMap, WindsALongPipelineThroughNeighbours) {
  const workload::LayoutMap map{workload::parse_layout("pipeline", 12), Grid{{3, 4}}};
  EXPECT_THAT(map.team(0, {workload::Axis::pipeline}),
              ElementsAre(0, 1, 2, 3, 7, 6, 5, 4, 8, 9, 10, 11));
}

TEST(LayoutMap, GivesEveryRankItsOwnCoordinates) {
  check_property([] {
    const workload::Layout layout{{draw(1, 4), draw(1, 3), draw(1, 6), draw(1, 5)}};
    const Grid grid = Grid::squarest(layout.ranks());
    const workload::LayoutMap map{layout, grid};
    const int rank = draw(0, layout.ranks() - 1);
    const auto all = map.team(rank, {workload::Axis::operators, workload::Axis::expert,
                                     workload::Axis::data, workload::Axis::pipeline});
    RC_ASSERT(std::ssize(std::set(all.begin(), all.end())) == layout.ranks());
    for (const workload::Axis axis : {workload::Axis::operators, workload::Axis::expert,
                                      workload::Axis::data, workload::Axis::pipeline}) {
      const auto team = map.team(rank, {axis});
      RC_ASSERT(team[map.coordinate(rank, axis)] == rank);
      RC_ASSERT(map.team_grid(team).ranks() == layout[axis]);
    }
  });
}

TEST(Program, StartsEachBucketDuringTheBackwardPass) {
  const workload::Program program = program_of({.model = "resnet50", .compute = Seconds{0.3}}, 2);
  EXPECT_THAT(counts_on(program, workload::Stream::gradients),
              ElementsAre(2049000, 7875584, 6563840, 6637568, 2431040));
  EXPECT_NEAR(program.instructions.front().time.count(), 0.1, 1e-9);
  EXPECT_NEAR(program.compute().count(), 0.3, 1e-9);
  std::string kinds;
  for (const workload::Instruction& instruction : program.instructions)
    kinds += "FBSW"[static_cast<int>(instruction.kind)];
  EXPECT_EQ(kinds, "FBSBSBSBSBSW");
  EXPECT_TRUE(program_of({.model = "resnet50"}, 1).messages.empty());
}

TEST(Program, ShardedGathersInBothPassesAndScattersOnce) {
  const workload::Program program = program_of({.model = "resnet50", .layout = "sharded"}, 4);
  EXPECT_THAT(
      counts_on(program, workload::Stream::gradients, comm::Collective::allgather),
      ElementsAre(2431040, 6637568, 6563840, 7875584, 2049000, 7875584, 6563840, 6637568, 2431040));
  EXPECT_EQ(counts_on(program, workload::Stream::gradients, comm::Collective::reduce_scatter),
            counts_on(program_of({.model = "resnet50"}, 4), workload::Stream::gradients));
}

TEST(Program, NeighbouringStagesAgreeAndShareTheCompute) {
  const workload::WorkloadRequest request{
      .model = "resnet152", .layout = "pipeline=5", .compute = Seconds{1}};
  double compute = 0;
  for (int stage = 0; stage < 5; ++stage) {
    const workload::Program here = program_of(request, 10, stage);
    compute += here.compute().count();
    EXPECT_NEAR(here.compute().count(), 1, 0.1);
    if (stage == 0) continue;
    const workload::Program before = program_of(request, 10, stage - 1);
    EXPECT_EQ(counts_on(here, workload::Stream::from_previous).size(), 10U);
    EXPECT_EQ(counts_on(here, workload::Stream::from_previous),
              counts_on(before, workload::Stream::to_next));
    EXPECT_EQ(counts_on(here, workload::Stream::to_previous),
              counts_on(before, workload::Stream::from_next));
  }
  EXPECT_NEAR(compute, 5, 1e-9);
}

TEST(Proxies, KeepARanksLoadAtAnySize) {
  using Counts = std::vector<std::size_t>;
  EXPECT_EQ(workload::make_workload({.model = "gpt3"}, 384).layout.text(),
            "data=1,pipeline=96,operator=4");
  EXPECT_EQ(workload::make_workload({.model = "gpt3-moe"}, 1536).layout.text(),
            "data=1,pipeline=96,expert=16");
  for (const int ranks : {4, 8, 384}) {
    const workload::Program gpt3 = program_of({.model = "gpt3", .microbatches = 1}, ranks);
    EXPECT_EQ(counts_on(gpt3, workload::Stream::operators), Counts(4, 25'165'824));
    EXPECT_EQ(counts_on(gpt3, workload::Stream::to_next), Counts(1, 25'165'824));
    EXPECT_NEAR(gpt3.compute().count(), 15.9e-3 + 31.8e-3, 1e-9);
    EXPECT_EQ(counts_on(program_of({.model = "gpt3-moe", .microbatches = 1}, ranks),
                        workload::Stream::experts),
              Counts(4, 25'165'824));
  }
  const workload::Program dlrm = program_of({.model = "dlrm"}, 128);
  EXPECT_THAT(counts_on(dlrm, workload::Stream::gradients), ElementsAre(728'065, 49'536));
  EXPECT_EQ(counts_on(dlrm, workload::Stream::experts), Counts(2, 262'144));
  EXPECT_NEAR(dlrm.compute().count(), 3 * 1.1e-3, 1e-9);
  const workload::Program resnet = program_of({.model = "resnet152-proxy"}, 1024);
  EXPECT_EQ(resnet.buckets, 10U);
  EXPECT_NEAR(resnet.compute().count(), 0.108, 1e-9);
}

TEST(Stragglers, FollowTheSeed) {
  const workload::Stragglers some{.count = 2, .slowdown = 3, .chance = 0.25, .seed = 7};
  EXPECT_EQ(some.among(100), some.among(100));
  EXPECT_NE(some.among(100), (workload::Stragglers{.count = 2, .seed = 8}.among(100)));
  double total = 0;
  for (int worker = 0; worker < 4; ++worker) {
    const workload::Pace pace{some, worker, 4};
    for (int step = 0; step < 1000; ++step) total += pace.in_step(step) - 1;
  }
  EXPECT_NEAR(total, 2 * 250 * 2, 150);
  EXPECT_THAT(error_of([&] { some.among(1); }), HasSubstr("too many"));
}

}  // namespace
}  // namespace gradex::test
