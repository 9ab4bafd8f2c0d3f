#include "analyze/accept/criteria.hpp"
#include "records/step_result.hpp"
#include "records/training_result.hpp"
#include "support/checks.hpp"
#include "support/made_results.hpp"
#include "support/scratch_dir.hpp"

namespace gradex::test {
namespace {

class Acceptance : public testing::Test {
 protected:
  Acceptance() {
    auto ring = rows[0].as<records::Result>();
    ring.speedup = 2;
    rows[0] = ring;
  }

  /// The reasons of the misses, a line each.
  std::string misses(const analyze::CriteriaFiles& files) const {
    std::string reasons;
    for (const records::MissRecord& miss : analyze::Criteria{files}.judge_run(rows).misses)
      reasons += miss.reason + "\n";
    return reasons;
  }
  std::string of_ring(const std::string& lines) const {
    return misses({folder.write("limits.toml", "[[run]]\nalgorithm = 'ring'\n" + lines)});
  }
  std::string against(double earlier_us, double tolerance, std::size_t bytes = 1'000'000) const {
    return misses({{},
                   {folder.write("before.jsonl", made_run({made_row("ring", bytes, earlier_us)}))},
                   tolerance});
  }

  analyze::Judgement of_file(const std::string& text, const std::string& lines) const {
    const std::vector files{analyze::read_results_or_log(TextFile{"log", text}, {}, [](auto&&) {})};
    return analyze::Criteria{{folder.write("limits.toml", "[[run]]\n" + lines)}}.judge_files(files);
  }

  ScratchDir folder;
  std::vector<records::Record> rows{made_row("ring", 1'000'000, 100),
                                    made_row("mpi", 1'000'000, 200)};
};

TEST_F(Acceptance, ALimitIsMissedOnlyBeyondTheNoise) {
  // The ring takes 95 to 105 us, which is 14.3 to 15.8 GB/s and 1.81 to 2.21 times the library.
  for (const auto& [key, within, beyond] : {std::tuple{"max_time_us", "96", "94"},
                                            {"max_time_us", "'0.096ms'", "'94us'"},
                                            {"min_busbw_gbs", "15.7", "15.9"},
                                            {"min_busbw_gbs", "'125Gb/s'", "'128Gb/s'"},
                                            {"min_speedup", "2.2", "2.22"},
                                            {"max_p99_us", "201", "199"}}) {
    EXPECT_EQ(of_ring(fmt::format("{} = {}", key, within)), "") << key;
    EXPECT_THAT(of_ring(fmt::format("{} = {}", key, beyond)), HasSubstr("allreduce by ring"))
        << key;
  }
}

TEST_F(Acceptance, ALimitThatNothingAnswersIsAMiss) {
  EXPECT_THAT(of_ring("min_bytes = '2M'\nmax_time_us = 1e9"), HasSubstr("nothing to judge"));
  EXPECT_THAT(of_ring("ranks = 8\nmax_time_us = 1e9"), HasSubstr("no table is for this run"));
  EXPECT_EQ(
      of_ring("max_time_us = 1e9\n[[run]]\nranks = 8\nmax_time_us = 1\n[probe]\nmax_findings = 0"),
      "");
}

TEST_F(Acceptance, NamesAreReadAsFlagsReadThem) {
  EXPECT_THAT(of_ring("dtype = 'float'\nmax_time_us = 1"), HasSubstr("at most 1 us"));
  EXPECT_THAT(error_of([&] { of_ring("collective = 'all_reduce'\nmax_time_us = 1"); }),
              HasSubstr("did you mean 'allreduce'"));
}

TEST_F(Acceptance, LessWorkAnswersNoLimitAndNoBaseline) {
  records::StepResult step{made_row("ring", 0, 5), {.scale = 0.01}};
  rows = {step};
  EXPECT_THAT(misses({folder.write("limits.toml", "[step]\nmax_step_us = 9")}),
              HasSubstr("no table"));
  EXPECT_EQ(misses({folder.write("limits.toml", "[step]\nscale = 0.01\nmax_step_us = 9")}), "");
  records::TrainingResult training{made_row("ring", 0, 9), {.steps = 100}};
  rows = {training};
  const std::string before = folder.write("before.jsonl", made_run(rows));
  training.workload.steps = 10;
  rows = {training};
  EXPECT_THAT(misses({{}, {before}}), HasSubstr("none of these rows"));
}

TEST_F(Acceptance, ABaselineAllowsItsToleranceAndBothIntervals) {
  EXPECT_EQ(against(83, 0.1), "");
  EXPECT_THAT(against(82, 0.1), HasSubstr("22% over the baseline's 82 us"));
  EXPECT_EQ(against(91, 0), "");
  EXPECT_EQ(against(1000, 0), "");
  EXPECT_THAT(against(100, 0, 64), HasSubstr("none of these rows"));
}

TEST_F(Acceptance, FilesMustBeCompleteAndAnswerEveryTable) {
  const std::string run = made_run(rows);
  const analyze::Criteria criteria{
      {folder.write("limits.toml", "[run]\nmax_time_us = 500\n[probe]\nmax_findings = 0")}};
  const std::vector files{
      records::ResultFile{TextFile{"cut.jsonl", run.substr(0, run.size() - 9)}}};
  const analyze::Judgement judgement = criteria.judge_files(files);
  ASSERT_EQ(judgement.misses.size(), 2U);
  EXPECT_EQ(judgement.misses[0].key, "findings");
  EXPECT_EQ(judgement.misses[1].reason, "the run did not complete");
}

TEST_F(Acceptance, ALogMustNotShowAnErrorButMayLackItsFooter) {
  const std::string log =
      "# Collective test starting: all_reduce_perf\n"
      "1000000 250000 float sum -1 100.00 10.00 15.00 0 100.00 10.00 15.00 0\n";
  const analyze::Judgement pasted = of_file(log, "buffer_location = 'device'\nmax_time_us = 500");
  EXPECT_EQ(pasted.misses.size(), 0U);
  EXPECT_THAT(pasted.summary.notes, ElementsAre(HasSubstr("no footer")));
  EXPECT_EQ(of_file(log, "buffer_location = 'host'\nmax_time_us = 500").misses.size(), 1U);
  for (const char* rest :
       {"a: Test NCCL failure common.cu:307\n", "2000000 500000 float sum -1 20"}) {
    const analyze::Judgement died = of_file(log + rest, "max_time_us = 500");
    ASSERT_EQ(died.misses.size(), 1U) << rest;
    EXPECT_THAT(died.misses[0].reason, HasSubstr("did not complete: log:3"));
  }
}

TEST_F(Acceptance, ASizeThatTheToolSkippedMissesTheLimitsThatCoverIt) {
  const std::string log =
      "# Benchmarking Bcast\n# #processes = 2\n#bytes #repetitions t_max[usec]\n"
      "4 10 1.00\n8 time-out.; Time limit\n16 out-of-mem.; needed X= 1.2 GB\n";
  EXPECT_EQ(of_file(log, "max_bytes = 4\nmax_time_us = 5").misses.size(), 0U);
  const analyze::Judgement all = of_file(log, "max_time_us = 5");
  ASSERT_EQ(all.misses.size(), 2U);
  EXPECT_THAT(all.misses[1].reason, HasSubstr("skipped: the benchmark ran out of memory"));
}

TEST_F(Acceptance, ARowNeedsATimeWithinItsInterval) {
  const auto refusal = [&](const std::string& instead) {
    const std::string time = R"("time_us":100)";
    std::string run = made_run(rows);
    run.replace(run.find(time), time.size(), instead);
    return error_of([&] { of_file(run, "max_time_us = 500"); });
  };
  EXPECT_THAT(refusal(R"("step_us":100)"), AllOf(HasSubstr("log:2"), HasSubstr("time_us")));
  EXPECT_THAT(refusal(R"("time_us":900)"), AllOf(HasSubstr("log:2"), HasSubstr("outside")));
}

TEST_F(Acceptance, PredictionsAreNamed) {
  records::Result row = made_row("ring", 8, 100);
  EXPECT_EQ(of_file(made_run({row}), "max_time_us = 500").summary.notes.size(), 0U);
  row.kind = records::Kind::predicted;
  EXPECT_THAT(of_file(made_run({row, row}), "max_time_us = 500").summary.notes,
              ElementsAre(HasSubstr("predictions")));
}

TEST_F(Acceptance, ASizeCoversItsRoundingToEqualShares) {
  const auto covers = [&](const char* limit, const char* collective, int ranks, std::size_t bytes) {
    records::Result row = made_row("ring", bytes, 100);
    row.collective = collective;
    row.ranks = ranks;
    rows = {row};
    return of_ring(fmt::format("{}\nmax_time_us = 500", limit)).empty();
  };
  EXPECT_TRUE(covers("bytes = '32M'", "allgather", 10, 33'554'400));
  EXPECT_TRUE(covers("min_bytes = '32M'", "reduce-scatter", 3, 33'554'424));
  EXPECT_FALSE(covers("min_bytes = '32M'", "allgather", 10, 33'554'240));
  EXPECT_FALSE(covers("min_bytes = '32M'", "allreduce", 10, 33'554'400));
  EXPECT_FALSE(covers("min_bytes = 1025", "allgather", 4, 1024));
}

TEST_F(Acceptance, ABaselineSaysWhatItRepeatsAndHowItDiffers) {
  const std::string twice = folder.write("twice.jsonl", made_run({rows[0], rows[0]}));
  const analyze::Criteria criteria{analyze::CriteriaFiles{.baselines = {twice}}};
  EXPECT_THAT(criteria.judge_run(rows).summary.notes, ElementsAre(HasSubstr("repeats 1 row")));
  EXPECT_THAT(against(100, 0, 64), HasSubstr("differs in bytes (64 there, 1000000 here);"));
}

TEST_F(Acceptance, MistakesInThresholdsNameTheLine) {
  EXPECT_THAT(of_ring("\r\n\tMAX-Time_US = '1'\r\n"), HasSubstr("at most 1 us"));
  for (const auto& [lines, message] : std::vector<std::pair<std::string, std::string>>{
           {"min_busbw = 3", ":3: unknown key 'min_busbw'; did you mean 'min_busbw_gbs'"},
           {"bytes = 64M", ":3: "},
           {"bytes = 4", "sets no limit"},
           {"max_time_us = nan", "from 0 up"},
           {"max_time_us = '3GB/s'", ":3: "},
           {"max_time_us = [1]", "one number"},
           {"dtype = 3", "one name"},
           {"max_time_us = 1\nMAX_TIME_US = 2", "twice"},
           {"max_time_us = 1\n[steps]", "did you mean 'step'"}}) {
    EXPECT_THAT(error_of([this, text = lines] { of_ring(text); }), HasSubstr(message));
  }
}

}  // namespace
}  // namespace gradex::test
