// `gradex io` on folders. A cap puts a floor under a time, so only floors are asserted here;
// results/storage.md has the rest.
#include <csignal>
#include <filesystem>

#include "support/checks.hpp"
#include "support/program.hpp"

namespace gradex::test {
namespace {

class Io : public testing::Test {
 protected:
  std::string command(const std::string& flags) const {
    return launch_command(
        2, "io --dir " + data + " --output " + file +
               (flags.find("--model") == std::string::npos ? " --model none" : "") +
               " --batch 10 --compute 1ms --budget 0 --checkpoint-size 64K " + flags);
  }
  Outcome seeded(const std::string& flags) const {
    return shell(command("--force --samples 101 --sample-size 1000 " + flags));
  }
  std::vector<Json> saved(std::string_view type) const {
    return records_of(contents_of(file), type);
  }
  static std::string tree(const std::string& path) {
    return shell("find " + path + " -printf '%p %s %T@ %C@\\n' | sort").out;
  }

  ScratchDir folder;
  std::string data = folder.path("data");
  std::string file = folder.path("io.jsonl");
  std::string samples = data + "/gradex-io/data-101x1000-seed1/samples/0000/";
};

TEST_F(Io, AnEmptyFolderIsEnoughForEveryStrategy) {
  const Outcome outcome = seeded("--model resnet50 --scale 0.001 --epochs 2");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_LE(widest_line(outcome.out), 100U);
  EXPECT_THAT(outcome.out, HasSubstr("packs made"));
  const std::vector<Json> rows = saved("io");
  ASSERT_EQ(rows.size(), 2U);
  for (const Json& row : rows) {
    EXPECT_EQ(row["verified"], true);
    EXPECT_EQ(row["storage_bytes"], 2 * 101 * 1000);
    EXPECT_THAT(row["accelerator_utilization"].get<double>(),
                AllOf(testing::Gt(0), testing::Le(1)));
    EXPECT_EQ(row["needed_gbs"], 0.018);
  }
  EXPECT_EQ(rows[0]["requests"], 2 * 101);
  EXPECT_EQ(rows[1]["requests"], 2 * 4);
  EXPECT_EQ(rows[1]["packing_bytes"], 101 * 1000);
  EXPECT_EQ(saved("listing").at(1)["keys"], 101);
  EXPECT_EQ(saved("checkpoint").at(1)["bytes"], 128 * 1024);
  EXPECT_THAT(tree(data), Not(HasSubstr("/tmp-")));

  ASSERT_EQ(gradex("report " + file + " --output " + folder.path("r.html")).status, 0);
  EXPECT_THAT(contents_of(folder.path("r.html")), HasSubstr("Input pipeline on 2 ranks"));
  ASSERT_EQ(seeded("--strategy single,checkpoint").status, 0);
  EXPECT_EQ(saved("dataset").at(0)["preparation"], "reused");
  EXPECT_EQ(saved("checkpoint").at(0)["generation"], 2);
}

TEST_F(Io, StorageBoundsOnlyWhenCacheAndBandwidthAreBothShort) {
  const Outcome outcome =
      seeded("--strategy single --cache all,half --bandwidth 500kB/s --epochs 4");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  const std::vector<Json> rows = saved("io");
  EXPECT_EQ(rows.at(0)["storage_bytes"], 0);
  EXPECT_NE(rows.at(0)["bound"], "storage");
  EXPECT_EQ(rows.at(1)["bound"], "storage");
  EXPECT_EQ(rows.at(1)["storage_bytes"], 4 * 51 * 1000);
  EXPECT_LE(rows.at(1)["read_gbs"], 500e-6);

  const std::string fabrics =
      "compare --model resnet50 --fabric torus:2x2 --fabric torus:2x2,bw=10Gb/s ";
  EXPECT_THAT(
      gradex(fabrics + file + " --format json").out,
      HasSubstr("cache half, capped at 500 kB/s) would hide the difference between torus:2x2 and"));
  EXPECT_EQ(records_of(gradex(fabrics + "--storage 1TB/s --sample-size 100K --format json").out,
                       "verdict")
                .at(0)["storage_keeps_up"],
            true);
}

TEST_F(Io, TheUsersOwnFolderIsOnlyRead) {
  std::filesystem::create_directories(data + "/cats & dogs/.git");
  for (int i = 0; i < 40; ++i)
    folder.write("data/cats & dogs/" + std::to_string(i), std::string(100 + i, 'x'));
  folder.write("data/cats & dogs/.git/HEAD", "hidden");
  folder.write("data/empty", "");
  std::filesystem::create_symlink("nowhere", data + "/cats & dogs/.git/dangling");
  const std::string before = tree(data);
  ASSERT_EQ(shell(command("")).status, 0);
  EXPECT_EQ(saved("io").at(0)["samples"], 40);
  EXPECT_EQ(saved("io").at(1)["status"], "skipped");
  ASSERT_EQ(shell(command("--force --scratch " + folder.path("scratch"))).status, 0);
  EXPECT_EQ(saved("io").at(1)["method"], "packed");
  for (const auto& [flags, complaint] :
       {std::pair<std::string, std::string>{"--strategy checkpoint", "name a --scratch"},
        {"--scratch " + data + "/../data/tmp", "lies within your own data"},
        {"--samples 41", "has only 40 files"}}) {
    const Outcome outcome = shell(command("--force " + flags));
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr(complaint));
  }
  EXPECT_EQ(tree(data), before);
}

TEST_F(Io, HiddenFilesAreNoDataAndAMixedFolderNeedsAChoice) {
  std::filesystem::create_directory(data);
  folder.write("data/.keep", "x");
  const Outcome saved_only = seeded("--strategy checkpoint");
  EXPECT_THAT(saved_only.out,
              AllOf(HasSubstr("Checkpoints are written"), Not(HasSubstr("Seeded"))));
  ASSERT_EQ(seeded("--strategy listing --samples 1500").status, 0);
  folder.write("data/mine", "x");
  const std::string before = tree(data);
  EXPECT_THAT(seeded("").err, HasSubstr("both seeded data and other files"));
  EXPECT_EQ(tree(data), before);
  EXPECT_THAT(gradex("io --dir " + data + "/imagnet/trian").err, HasSubstr("parent folder"));
  EXPECT_THAT(gradex("io s3://me:SECRET@bucket").err,
              AllOf(HasSubstr("unexpected URL"), Not(HasSubstr("SECRET"))));
}

TEST_F(Io, AShortLastBatchIsReadAndNotTimed) {
  const Outcome outcome = seeded("--strategy single --batch 22 --epochs 1");
  EXPECT_EQ(saved("io").at(0)["requests"], 101);
  EXPECT_NEAR(saved("io").at(0)["step_us"].get<double>() *
                  saved("io").at(0)["accelerator_utilization"].get<double>(),
              1000, 1);
  EXPECT_THAT(outcome.out, HasSubstr("Too few steps"));
}

TEST_F(Io, ADamagedSampleIsNamedOnceAndNoPackIsLeft) {
  ASSERT_EQ(seeded("--strategy listing").status, 0);
  folder.write("data/gradex-io/data-101x1000-seed1/samples/0000/0099", std::string(1000, 'x'));
  std::filesystem::remove(file);
  const Outcome outcome = seeded("--strategy composed");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_EQ(occurrences(outcome.err, samples + "0099 is corrupt"), 1U) << outcome.err;
  EXPECT_EQ(saved("end").at(0)["status"], "failed");
  EXPECT_THAT(tree(data), Not(HasSubstr("/tmp-")));
  std::filesystem::remove(samples + "0099");
  EXPECT_THAT(seeded("--strategy single").err, HasSubstr(samples + "0099 is missing"));
  EXPECT_THAT(seeded("--strategy listing").err, HasSubstr(samples + "0099 is missing"));
}

TEST_F(Io, AFullDiskKeepsTheRowsAndTheLastCheckpoint) {
  if (shell("unshare -Urm true").status != 0) GTEST_SKIP() << "this system has no user namespaces";
  const std::string flags = "--samples 20 --sample-size 1000 --force --strategy single,checkpoint ";
  const Outcome outcome = shell(
      "unshare -Urm bash " +
      folder.write("script", "mkdir " + data + " && mount -t tmpfs -o size=1M none " + data + "\n" +
                                 command(flags) + "\n" + command(flags + "--checkpoint-size 1M") +
                                 "\necho status $?; cp " + file + " " + folder.path("full") + "\n" +
                                 command(flags + "--samples 2000") + "\n" + command(flags)));
  EXPECT_THAT(outcome.err,
              AllOf(HasSubstr("No space left on device"), HasSubstr("too full for the data set")));
  EXPECT_THAT(outcome.out, AllOf(HasSubstr("status 1"), HasSubstr("is in memory")));
  EXPECT_EQ(records_of(contents_of(folder.path("full")), "io").size(), 1U);
  EXPECT_EQ(saved("checkpoint").at(0)["generation"], 2);
  EXPECT_EQ(saved("checkpoint").at(0)["earlier_verified"], true);
}

TEST_F(Io, ASaveThatIsKilledLeavesTheLastCheckpoint) {
  ASSERT_EQ(seeded("--strategy checkpoint").status, 0);
  Process slow{"exec '" GRADEX_PROGRAM
               "' io --strategy checkpoint --readers 1 --bandwidth 1MB/s --dir " +
               data};
  ASSERT_TRUE(eventually([&] {
    return std::filesystem::exists(data + "/gradex-io/checkpoint/slot-0/rank-0-part-0");
  }));
  kill(slow.id(), SIGKILL);
  slow.wait();
  ASSERT_EQ(seeded("--strategy checkpoint").status, 0);
  EXPECT_EQ(saved("checkpoint").at(0)["generation"], 2);
  EXPECT_EQ(saved("checkpoint").at(0)["earlier_verified"], true);
}

TEST_F(Io, ASignalRemovesThePacksAndTheRunResumes) {
  const std::string flags =
      "--samples 101 --sample-size 1000 --strategy composed --bandwidth unlimited,200kB/s --resume";
  Process run{"exec " + command(flags)};
  ASSERT_TRUE(eventually([&] { return occurrences(contents_of(file), "\"record\":\"io\"") == 1; }));
  kill(run.id(), SIGUSR1);
  EXPECT_EQ(run.wait().status, 1);
  EXPECT_EQ(saved("end").at(0)["status"], "interrupted");
  EXPECT_THAT(tree(data), Not(HasSubstr("/tmp-")));
  const Json first = saved("io").at(0);
  ASSERT_EQ(shell(command(flags)).status, 0);
  EXPECT_EQ(saved("io").size(), 2U);
  EXPECT_EQ(saved("io").at(0), first);
}

}  // namespace
}  // namespace gradex::test
