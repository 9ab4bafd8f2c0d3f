// `gradex run` when ranks, clocks, disks or people misbehave.
#include <csignal>

#include "support/checks.hpp"
#include "support/program.hpp"

namespace gradex::test {
namespace {

class Faults : public testing::Test {
 protected:
  std::string command(int ranks, const std::string& flags, const std::string& prefix = "") const {
    return launch_command(ranks, "run --force --output " + file + " " + flags, prefix);
  }
  std::vector<Json> saved(std::string_view type) const {
    return records_of(contents_of(file), type);
  }
  bool has_a_row() const { return occurrences(contents_of(file), "\n") >= 2; }

  ScratchDir folder;
  std::string file = folder.path("results.jsonl");
};

constexpr const char* long_run = "--algo ring -b 8 -e 1M -f 1.01 --budget 50ms";

TEST_F(Faults, AWrongElementIsNamedAndNothingIsRanked) {
  const Outcome outcome = shell(command(4, "--algo ring,mpi -b 16 -e 1K", with_fault("wrong 2")));
  EXPECT_EQ(outcome.status, 1);
  EXPECT_EQ(occurrences(outcome.err,
                        "wrong result from allreduce by mpi at 32 B on 4 ranks: rank 2 holds"),
            1U);
  EXPECT_THAT(outcome.err, HasSubstr("at index 5,"));
  const auto results = saved("result");
  ASSERT_EQ(results.size(), 4U);
  EXPECT_EQ(results[2]["standing"], "unranked");
  EXPECT_EQ(results[3]["status"], "failed");
  EXPECT_FALSE(results[3].contains("time_us"));
  EXPECT_EQ(saved("end").at(0)["status"], "failed");
}

TEST_F(Faults, ADamagedMessageIsCaughtUnlessCheckingIsOff) {
  EXPECT_THAT(shell(command(2, "--algo butterfly -b 8K -e 8K", with_fault("garble 1"))).err,
              HasSubstr("at index 7,"));
  const Outcome unchecked =
      shell(command(2, "--algo butterfly -b 8K -e 8K -c 0", with_fault("garble 1")));
  EXPECT_THAT(unchecked.out, HasSubstr("NOT checked"));
  EXPECT_EQ(saved("result").at(0)["verified"], false);
}

TEST_F(Faults, TheSlowestRankIsTheHeadlineAndSkewStandsApart) {
  shell(command(4, "--algo mpi -e 8 -n 21", with_fault("late 3")));
  const Json result = saved("result").at(0);
  EXPECT_GE(result["min_us"], 10'000);
  EXPECT_GE(result["skew_us"], 5'000);
}

TEST_F(Faults, AClockThatIsAheadChangesNoDuration) {
  shell(command(2, "--algo ring -e 8", with_fault("clock 1")));
  const Json result = saved("result").at(0);
  EXPECT_GT(result["min_us"], 0);
  EXPECT_LT(result["time_us"], 2e6);
  EXPECT_LT(result["skew_us"], 2e6);
}

TEST_F(Faults, AStalledRankIsNamedOnce) {
  for (const std::string rank : {"2", "0"}) {
    const Outcome outcome =
        shell(command(4, "--algo ring -b 1K -e 1M -n 3 --timeout 2s", with_fault("stall " + rank)));
    EXPECT_EQ(outcome.status, 1);
    EXPECT_EQ(occurrences(outcome.err, "gradex: error"), 1U) << outcome.err;
    EXPECT_THAT(outcome.err, HasSubstr("no answer from rank " + rank + "."));
    EXPECT_EQ(saved("result").size(), 4U);
  }
}

TEST_F(Faults, AStallInsideTheLibraryTimesOutToo) {
  const Outcome outcome =
      shell(command(2, "--algo mpi -b 4K -e 1M -n 3 --timeout 1s", with_fault("stall 1")));
  EXPECT_EQ(outcome.status, 1);
  EXPECT_EQ(occurrences(outcome.err, "in one call of the MPI library"), 1U) << outcome.err;
  EXPECT_EQ(saved("result").size(), 2U);
  EXPECT_EQ(saved("end").at(0)["status"], "failed");
}

TEST_F(Faults, AKilledRankLeavesFinishedRows) {
  EXPECT_NE(shell(command(4, "--algo ring -b 1K -e 1M -n 3", with_fault("die 2"))).status, 0);
  EXPECT_EQ(saved("result").size(), 4U);
  EXPECT_THAT(contents_of(file), Not(HasSubstr("complete")));
}

TEST_F(Faults, SignalsToTheLauncherLeaveFinishedRows) {
  for (const int signal : {SIGTERM, SIGINT, SIGUSR1}) {
    folder.write("results.jsonl", "");
    Process job{"exec " + command(3, long_run)};
    ASSERT_TRUE(eventually([&] { return has_a_row(); }));
    kill(job.id(), signal);
    EXPECT_NE(job.wait().status, 0) << signal;
    EXPECT_EQ(saved("result").at(0)["verified"], true);
    EXPECT_THAT(contents_of(file), Not(HasSubstr("complete")));
  }
}

TEST_F(Faults, ASignalToOneRankStopsAllInGoodOrder) {
  const std::string pid_file = folder.path("pid");
  const std::string noting_pid = "sh -c 'echo $$ >> " + pid_file + "; exec \"$@\"' -";
  Process job{command(3, long_run, noting_pid)};
  ASSERT_TRUE(eventually([&] { return has_a_row(); }));
  kill(std::stoi(contents_of(pid_file)), SIGTERM);
  const Outcome outcome = job.wait();
  EXPECT_EQ(outcome.status, 1);
  EXPECT_EQ(occurrences(outcome.err, "interrupted by SIGTERM"), 1U);
  EXPECT_EQ(saved("end").at(0)["status"], "interrupted");
}

TEST_F(Faults, AFullDiskStopsTheRun) {
  const Outcome outcome = launch(2, "run --output /dev/full");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_EQ(occurrences(outcome.err, "cannot write '/dev/full': No space left"), 1U);
}

TEST_F(Faults, RanksWithDifferentArgumentsAreRefused) {
  const Outcome outcome = launch(1, "run -e 8 : -n 1 '" GRADEX_PROGRAM "' run -e 16");
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("rank 1 has 'gradex run -e 16'"));
}

}  // namespace
}  // namespace gradex::test
