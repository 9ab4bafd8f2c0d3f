#include <numeric>

#include "core/random.hpp"
#include "core/units.hpp"
#include "measure/sweep/sweep_table.hpp"
#include "records/output.hpp"
#include "support/checks.hpp"
#include "support/output.hpp"
#include "support/scratch_dir.hpp"

namespace gradex::test {
namespace {

records::Result timed(std::string algorithm, double time_us, double margin = 1) {
  records::Result result;
  result.algorithm = std::move(algorithm);
  result.ranks = 8;
  result.bytes = 1'000'000;
  result.time_us = {
      .median = time_us, .ci_low = time_us - margin, .ci_high = time_us + margin, .ci_level = 0.95};
  return result;
}

std::vector<std::string> standings(std::vector<records::Result> results) {
  records::rank_rows(results, "mpi");
  std::vector<std::string> lines;
  lines.reserve(results.size());
  for (const records::Result& result : results) {
    lines.push_back(result.algorithm + " " + std::string{records::standing_names[result.standing]});
  }
  return lines;
}

TEST(Statistics, MatchTheTextbookForAHundredSamples) {
  std::vector<double> samples(100);
  std::iota(samples.begin(), samples.end(), 1);
  Random{1}.shuffle(samples);
  const records::Summary summary = records::summarize(samples);
  EXPECT_EQ(summary.median, 50.5);
  EXPECT_EQ(summary.min, 1);
  EXPECT_EQ(summary.p99, 99);
  EXPECT_EQ(summary.ci_low, 40);
  EXPECT_EQ(summary.ci_high, 61);
  EXPECT_NEAR(summary.ci_level, 0.9648, 1e-4);
}

TEST(Statistics, StateTheLevelThatFewSamplesReach) {
  EXPECT_EQ(records::summarize({5}).ci_level, 0);
  EXPECT_NEAR(records::summarize({1, 2, 3}).ci_level, 0.75, 1e-12);
  EXPECT_GT(records::summarize({1, 2, 3, 4, 5, 6}).ci_level, 0.95);
}

TEST(Bandwidth, FollowsNcclTests) {
  records::Result result = timed("ring", 1000);
  EXPECT_DOUBLE_EQ(result.algbw_gbs(), 1);
  EXPECT_DOUBLE_EQ(result.busbw_gbs(), 1.75);
  result.collective = "allgather";
  EXPECT_DOUBLE_EQ(result.busbw_gbs(), 0.875);
  result.collective = "broadcast";
  EXPECT_DOUBLE_EQ(result.busbw_gbs(), 1);
}

TEST(Ranking, CallsOverlapsTies) {
  EXPECT_THAT(standings({timed("mpi", 20), timed("ring", 10)}),
              ElementsAre("ring winner", "mpi behind"));
  EXPECT_THAT(standings({timed("mpi", 20), timed("ring", 10), timed("tree", 11.5)}),
              ElementsAre("ring tie", "tree tie", "mpi behind"));
  records::Result hasty = timed("ring", 10);
  hasty.time_us.ci_level = 0.75;
  EXPECT_THAT(standings({timed("mpi", 20), hasty}), ElementsAre("ring unranked", "mpi unranked"));
}

TEST(Ranking, LeavesOutSmallerProblemsAndWrongResults) {
  records::Result served = timed("ps-central", 5);
  served.dedicated_servers = 1;
  EXPECT_THAT(standings({served, timed("mpi", 20), timed("ring", 10)}),
              ElementsAre("ring winner", "mpi behind", "ps-central unranked"));
  records::Result wrong = timed("tree", 1);
  wrong.status = records::Status::failed;
  EXPECT_THAT(standings({wrong, timed("mpi", 20), timed("ring", 10)}),
              ElementsAre("ring unranked", "mpi unranked", "tree unranked"));
}

TEST(SweepTable, FitsAHundredColumnsAtItsWidest) {
  records::Result widest = timed("auto", 12'345'678, 1e7);
  widest.chosen = "halving-doubling";
  widest.bytes = 2 * GiB + 4;
  widest.group_bytes = 1023 * MiB;
  widest.standing = records::Standing::winner;
  widest.speedup = 12345;
  measure::SweepTable table{std::vector{widest.bytes}, measure::TrafficColumn::group};
  EXPECT_LE(widest_line(table.heading() + table.rows(std::vector{widest})), 100U);
}

TEST(Csv, KeepsTextAsText) {
  const records::CsvLayout csv{"result", "a b missing c.d"};
  const Json values{{"record", "result"}, {"a", "=1+1"}, {"b", "x, \"y\""}, {"c", {{"d", -1}}}};
  EXPECT_EQ(csv.row({values, ""}), "'=1+1,\"x, \"\"y\"\"\",,-1\n");
  EXPECT_EQ(csv.row(records::EndRecord{}), "");
}

TEST(Output, WritesEachMeasuredRowAtOnceAndEndsOnce) {
  const ScratchDir folder;
  const records::RowUnits one_unit{[](const records::Record& /*row*/) { return "all"; }};
  records::Output output{{.path = folder.path("r.jsonl")}, {}, one_unit};
  output.rows(std::vector<records::Record>{timed("bad\xff", 1)});
  EXPECT_EQ(records_of(contents_of(folder.path("r.jsonl")), "result").size(), 1U);
  output.end({records::Ending::interrupted});
  output.end();
  EXPECT_THAT(records_of(contents_of(folder.path("r.jsonl")), "end"),
              ElementsAre(Json{{"record", "end"}, {"status", "interrupted"}}));
}

}  // namespace
}  // namespace gradex::test
