// Files that commands write: failed writes, closed streams, links and names.
#include <fmt/format.h>

#include <filesystem>
#include <set>

#include "support/checks.hpp"
#include "support/program.hpp"

namespace gradex::test {
namespace {

namespace fs = std::filesystem;

class Files : public testing::Test {
 protected:
  /// Runs a shell command in the folder, where $G is the program.
  Outcome in_folder(const std::string& command) const {
    return shell("cd " + folder.path("") + " && G=" GRADEX_PROGRAM " && " + command);
  }

  /// Messages go through a pipe, since the limit would also cut the file that captures them.
  Outcome with_file_limit(int bytes, const std::string& arguments) const {
    return in_folder("(prlimit --fsize=" + std::to_string(bytes) + " $G " + arguments +
                     " 2>&1 >/dev/null; echo exit $?) | cat");
  }

  std::set<std::string> names() const {
    std::set<std::string> found;
    for (const auto& entry : fs::directory_iterator{folder.path("")})
      found.insert(entry.path().filename());
    return found;
  }

  ScratchDir folder;
  std::string file = folder.path("out");
  std::string sweep = "run --algo ring,tree -e 1K -n 7";
};

TEST_F(Files, AFailedWriteLeavesTheOldFileAndNothingElse) {
  ASSERT_EQ(launch(2, sweep + " --output " + folder.path("sweep.jsonl")).status, 0);
  folder.write("rows.csv", "collective,ranks,bytes,time_us\nallreduce,4,8,1.5\n");
  for (const std::string command :
       {"report sweep.jsonl --output", "tune sweep.jsonl --table", "tune sweep.jsonl --output",
        "calibrate sweep.jsonl --fabric torus:2 --allow-oversubscribed --output",
        "accept sweep.jsonl --baseline sweep.jsonl --output", "import rows.csv --output",
        "predict --fabric torus:2x2 -e 8 --output", "fabric torus:2x2 --svg",
        "compare --fabric torus:2x2 --fabric torus:4 --model resnet50 --algo ring --output",
        "place --ranks 8 --rankfile", "place --ranks 8 --slurm-hostfile",
        "place --ranks 8 --cpu-map", "model --output", "algorithms --output", "man --output",
        "completion --output"}) {
    SCOPED_TRACE(command);
    EXPECT_THAT(with_file_limit(8, command + " out").out,
                AllOf(HasSubstr("cannot write 'out'"), HasSubstr("exit 1")));
    EXPECT_EQ(names(), (std::set<std::string>{"rows.csv", "sweep.jsonl"}));
    folder.write("out", "old");
    EXPECT_THAT(with_file_limit(8, command + " out --force").out,
                HasSubstr("the old file is unchanged"));
    EXPECT_EQ(contents_of(file), "old");
    fs::remove(file);
  }
  EXPECT_EQ(names().size(), 2U);
}

TEST_F(Files, AConversionThatFailsAfterSomeLinesLeavesTheOldFile) {
  folder.write("out", "old");
  EXPECT_THAT(with_file_limit(600, "algorithms --force --output out").out, HasSubstr("exit 1"));
  EXPECT_EQ(in_folder("$G algorithms --force --output out >/dev/full").status, 1);
  // The table is longer than a pipe holds, so the program is killed by SIGPIPE.
  in_folder("$G place --ranks 5000 --force --output out | true");
  EXPECT_EQ(contents_of(file), "old");
  EXPECT_EQ(names().size(), 1U);
}

TEST_F(Files, ReplacingFollowsLinksAndKeepsPermissions) {
  folder.write("out", "old");
  EXPECT_EQ(in_folder("chmod 640 out && ln -s out link && $G man --output link").status, 2);
  EXPECT_EQ(in_folder("$G man --force --output link && stat -c %a out").out, "640\n");
  EXPECT_TRUE(fs::is_symlink(folder.path("link")));
  EXPECT_EQ(contents_of(file), gradex("man").out);
  EXPECT_EQ(in_folder("rm out && umask 022 && $G man --output link && stat -c %a out").out,
            "644\n");
  for (const char* path : {"missing/out", ".", "''", "out/"})
    EXPECT_EQ(in_folder(std::string{"$G man --force --output "} + path).status, 2) << path;
}

TEST_F(Files, DevicesAndPipesAreWrittenDirectly) {
  const std::string page = gradex("man").out;
  EXPECT_EQ(gradex("man --output /dev/stdout | cat").out, page);
  EXPECT_EQ(in_folder("(echo first; $G man --output /dev/stdout) >out && cat out").out,
            "first\n" + page);
  EXPECT_EQ(in_folder("mkfifo pipe && { $G man --output pipe & cat pipe; }").out, page);
  EXPECT_EQ(gradex("man --output /dev/null").status, 0);
}

TEST_F(Files, NothingForAClosedStreamLandsInTheFile) {
  for (const std::string closed : {">&-", "2>&-", "<&- >&- 2>&-"}) {
    for (const std::string command : {"algorithms", "run --algo ring -e 8 -n 1 --progress on"}) {
      EXPECT_EQ(in_folder(fmt::format("$G {} --force --output out {}", command, closed)).status, 0)
          << closed;
      EXPECT_EQ(records_of(contents_of(file), "end").size(), 1U) << closed;
    }
  }
}

TEST_F(Files, ANameMustNotPromiseAnotherFormat) {
  for (const std::string command :
       {"report r.jsonl --output x.svg", "report r.jsonl --output x.PDF", "run --output x.html",
        "run --output x.jsonl.gz", "predict --output x.xlsx", "calibrate --output x.json",
        "fabric torus:4 --svg x.png", "step --timeline x.csv", "tune --table x.toml",
        "tune --rules x.json", "place --rankfile x.csv", "man --output x.html",
        "completion --output x.jsonl", "emulate --output x.svg -- run"}) {
    const Outcome outcome = in_folder("$G " + command);
    EXPECT_EQ(outcome.status, 2) << command;
    EXPECT_THAT(outcome.err, HasSubstr("end the name in")) << command;
  }
  EXPECT_TRUE(names().empty());
  for (const std::string name : {"x.json", "x.CSV", "x.txt", "x.2024"})
    EXPECT_EQ(in_folder("$G algorithms --output " + name).status, 0) << name;
}

TEST(OutputFlags, TwoCannotWriteOneFile) {
  const ScratchDir folder;
  const Outcome outcome = gradex("place --ranks 1 --force --rankfile " + folder.path("f") +
                                 " --cpu-map " + folder.path("./f"));
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("--rankfile and --cpu-map need a file each"));
}

}  // namespace
}  // namespace gradex::test
