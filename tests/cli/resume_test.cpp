// --resume, and the acceptance flags of measuring commands.
#include "support/checks.hpp"
#include "support/program.hpp"

namespace gradex::test {
namespace {

class Resume : public testing::Test {
 protected:
  Outcome run(const std::string& arguments, int ranks = 2) const {
    return launch(ranks, arguments + " --resume --output " + file);
  }

  /// Cuts the finished file in the middle of a line, and expects the same rows and table again.
  void expect_continued(const std::string& arguments, std::string_view type, int whole_lines,
                        int kept_lines) const {
    const Outcome first = run(arguments);
    const std::string before = contents_of(file);
    const auto length_of = [&](int lines) {
      return shell("head -n " + std::to_string(lines) + " " + file).out.size();
    };
    const std::string kept = before.substr(0, length_of(kept_lines));
    folder.write("results.jsonl", before.substr(0, length_of(whole_lines) + 20));
    const Outcome second = run(arguments);
    ASSERT_EQ(second.status, 0) << second.err;
    const std::string after = contents_of(file);
    EXPECT_THAT(after, testing::StartsWith(kept + R"({"record":"resume")"));
    EXPECT_EQ(records_of(after, type).size(), records_of(before, type).size());
    EXPECT_EQ(records_of(after, "end").size(), 1U);
    EXPECT_EQ(occurrences(second.out, "ring "), occurrences(first.out, "ring "));
  }

  ScratchDir folder;
  std::string file = folder.path("results.jsonl");
  std::string sweep = "run --algo ring,tree -e 64 -n 3";
};

TEST_F(Resume, ASweepMeasuresAHalfWrittenSizeAgain) { expect_continued(sweep, "result", 4, 3); }

TEST_F(Resume, StepsGoOnAtTheNextBucketSize) {
  expect_continued("step --scale 0.001 --algo ring --bucket 1M,5M -n 2", "step", 2, 2);
}

TEST_F(Resume, TrainingStillComparesWithSync) {
  expect_continued("train --algo ps-sharded -n 5", "training", 2, 2);
  EXPECT_TRUE(records_of(contents_of(file), "training").back().contains("speedup_over_sync"));
}

TEST_F(Resume, AProbeRepeatsThePartThatItWasIn) {
  expect_continued("probe -b 1K -e 1K", "probe", 4, 3);
}

TEST_F(Resume, AFinishedFileOrAnotherSetUpChangesNothing) {
  run(sweep);
  const std::vector<Json> rows = records_of(contents_of(file), "result");
  EXPECT_EQ(records_of(run(sweep + " --format json --timeout 1min").out, "result"), rows);
  const std::string before = contents_of(file);
  EXPECT_EQ(records_of(before, "result"), rows);
  const Outcome other = run(sweep + " -d f64", 3);
  EXPECT_EQ(other.status, 2);
  EXPECT_THAT(other.err, HasSubstr("--datatype was f32 and is f64"));
  EXPECT_EQ(run("probe").status, 2);
  EXPECT_THAT(launch(2, sweep + " --resume --output " + file, "flock -s " + file).err,
              HasSubstr("another run is writing"));
  EXPECT_EQ(contents_of(file), before);
}

TEST_F(Resume, MissesAreNamedAndTheRowsKept) {
  const std::string limits =
      folder.write("limits.toml", "[[run]]\nbytes = 16\nmax_time_us = '1ns'\n");
  const Outcome missed = run(sweep + " --thresholds " + limits);
  EXPECT_EQ(missed.status, 1);
  EXPECT_THAT(missed.err, AllOf(HasSubstr("2 of 2 checks missed"), HasSubstr("by ring at 16 B"),
                                HasSubstr("by tree at 16 B")));
  EXPECT_EQ(records_of(contents_of(file), "miss").size(), 2U);
  EXPECT_EQ(records_of(contents_of(file), "end").at(0)["status"], "complete");
  EXPECT_EQ(gradex("accept " + file + " --thresholds " + limits).status, 1);
  EXPECT_EQ(gradex("accept " + file + " --baseline " + file + " --force --output " + file).status,
            2);
  EXPECT_EQ(gradex("accept " + file + " --baseline " + file + " --tolerance 0").status, 0);
  EXPECT_EQ(launch(2, sweep + " --baseline " + file + " --tolerance 1e9%").status, 0);
  EXPECT_THAT(launch(2, "probe --thresholds " + limits).err, HasSubstr("no [[probe]] table"));
}

}  // namespace
}  // namespace gradex::test
