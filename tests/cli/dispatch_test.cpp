// `gradex dispatch`. results/dispatch.md has its speeds.
#include "support/checks.hpp"
#include "support/program.hpp"

namespace gradex::test {
namespace {

constexpr const char* quick_dispatch = "dispatch --runs 3 -n 1 -w 1 ";

TEST(DispatchCommand, EveryPolicyComputesTheSameAndAccountsForItsTime) {
  const ScratchDir folder;
  const std::string file = folder.path("d.jsonl");
  const Outcome outcome = launch(4, quick_dispatch + ("--no-hiding --timeline " +
                                                      folder.path("t.json") + " --output " + file));
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.out, HasSubstr("static has the best fixed assignment: image on 0-1"));
  EXPECT_LE(widest_line(outcome.out), 100U);
  const std::vector<Json> rows = records_of(contents_of(file), "dispatch");
  ASSERT_EQ(rows.size(), 3U);
  for (const Json& row : rows) {
    EXPECT_EQ(row["verified"], true);
    EXPECT_EQ(row["digest"], rows[0]["digest"]);
    double whole = row["utilization"];
    for (const Json& share : row["waiting"]) whole += share.get<double>();
    EXPECT_NEAR(whole, 1, 1e-3) << row;
  }
  const Json events = Json::parse(contents_of(folder.path("t.json")));
  const auto computes = [](const Json& event) { return event.value("cat", "") == "compute"; };
  // Five encoders of two shards and four heads of one, in three runs under three policies.
  EXPECT_EQ(std::count_if(events.begin(), events.end(), computes), (5 * 2 + 4) * 3 * 3);
  ASSERT_EQ(gradex("report " + file + " --output " + folder.path("r.html")).status, 0);
  EXPECT_THAT(contents_of(folder.path("r.html")), HasSubstr("Dispatch: multitask on 4 ranks"));
}

TEST(DispatchCommand, TimeAddsUpOverAnEvenNumberOfPassesOnSharedCpus) {
  const Outcome outcome =
      launch(4, "dispatch --runs 2 -n 2 -w 1 --no-hiding --compute-on cpu --format json");
  const std::vector<Json> rows = records_of(outcome.out, "dispatch");
  ASSERT_EQ(rows.size(), 3U) << outcome.err;
  for (const Json& row : rows) {
    // CPU work may also end early, which no cause shows.
    double whole = row["utilization"];
    for (const Json& share : row["waiting"]) whole += share.get<double>();
    EXPECT_GE(whole, 1 - 1e-3) << row;
    EXPECT_TRUE(row["waiting"]["cpu"] == 0 || whole < 1 + 1e-3) << row;
  }
}

TEST(DispatchCommand, FindsTheComputeThatHidesAController) {
  const ScratchDir folder;
  const std::string graph = folder.write(
      "g.toml",
      "task=[{name='t',graph='a'}]\ncomponent=[{name='a',compute='1ms'},{name='b',compute='1ms'}]");
  const Outcome outcome = launch(1, quick_dispatch + graph + " --output " + folder.path("d.jsonl"));
  EXPECT_THAT(outcome.out, HasSubstr("uses b."));
  const std::vector<Json> rows = records_of(contents_of(folder.path("d.jsonl")), "dispatch");
  ASSERT_EQ(rows.size(), 3U) << outcome.err;
  for (const Json& row : rows)
    EXPECT_EQ(row.value("hidden_from_us", Json{}).is_number(), row["policy"] != "static");
}

TEST(DispatchCommand, SlipsAboutExamplesAreNamed) {
  EXPECT_THAT(gradex("dispatch pipeline").err, HasSubstr("is --example pipeline"));
  EXPECT_THAT(gradex("dispatch g.toml --print").err, HasSubstr("leave the file out"));
}

TEST(DispatchCommand, ThePrintedExampleRunsAndIsHeldToThresholds) {
  const ScratchDir folder;
  const std::string graph =
      folder.write("g.toml", gradex("dispatch --print --example pipeline").out);
  const std::string limits =
      folder.write("t.toml", "[[dispatch]]\npolicy='pathways'\nmin_utilization=0.51");
  const Outcome outcome = launch(
      4, quick_dispatch + graph + " --no-hiding --compute-on accelerator --thresholds " + limits);
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("the pathways policy: utilization is 0."));
}

TEST(DispatchCommand, ADamagedOutputIsNamedAndNothingIsRanked) {
  const ScratchDir folder;
  const std::string graph =
      folder.write("g.toml",
                   "island=[{name='x'},{name='y'}]\ntask=[{name='t',graph='a->b'}]\n"
                   "component=[{name='a',compute='1ms',output='8K',island='x'},{name='b',compute='"
                   "1ms',island='y'}]");
  const Outcome outcome =
      launch(2, quick_dispatch + graph + " --format json", with_fault("garble 0"));
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err,
              HasSubstr("b in run 0 of t, on rank 1: the input from rank 0 is damaged"));
  EXPECT_THAT(outcome.out, Not(HasSubstr("winner")));
}

TEST(DispatchCommand, TooFewRanksGetTheCommandToUse) {
  const Outcome outcome = gradex("dispatch");
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("mpirun --oversubscribe -n 4 gradex dispatch"));
}

}  // namespace
}  // namespace gradex::test
