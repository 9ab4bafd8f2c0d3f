// When a measurement's result file and timeline take their names, and what a failure leaves.
#include "records/output.hpp"

#include <sys/resource.h>

#include <csignal>
#include <filesystem>

#include "records/timeline.hpp"
#include "support/checks.hpp"
#include "support/made_results.hpp"
#include "support/output.hpp"
#include "support/scratch_dir.hpp"

namespace gradex::test {
namespace {

/// Makes writes past a size fail, as on a full disk.
class FileSizeLimit {
 public:
  explicit FileSizeLimit(std::size_t bytes) : handler_{std::signal(SIGXFSZ, SIG_IGN)} {
    getrlimit(RLIMIT_FSIZE, &before_);
    const rlimit limit{bytes, before_.rlim_max};
    setrlimit(RLIMIT_FSIZE, &limit);
  }
  FileSizeLimit(const FileSizeLimit&) = delete;
  FileSizeLimit& operator=(const FileSizeLimit&) = delete;
  ~FileSizeLimit() {
    setrlimit(RLIMIT_FSIZE, &before_);
    std::signal(SIGXFSZ, handler_);
  }

 private:
  void (*handler_)(int);
  rlimit before_{};
};

class MeasuredOutput : public testing::Test {
 protected:
  records::Output open(bool overwrite, bool resume = false) const {
    const auto unit_of = [](const records::Record& line) {
      return line.is<records::Result>() ? std::to_string(line.as<records::Result>().bytes) : "";
    };
    return {{.path = file, .overwrite = overwrite, .resume = resume}, {}, {unit_of, 1}};
  }

  std::ptrdiff_t files_in_folder() const {
    return std::distance(std::filesystem::directory_iterator{folder.path("")}, {});
  }

  ScratchDir folder;
  std::string file = folder.path("out");
  records::RunRecord run = records::RunRecord::starting("gradex run");
  std::vector<records::Record> row{made_row("ring", 1024, 1)};
};

TEST_F(MeasuredOutput, TheOldFileStaysUntilTheFirstRow) {
  folder.write("out", "old");
  {
    records::Output failing = open(true);
    failing.begin(run);
    failing.end({records::Ending::failed, "timeout"});
    EXPECT_EQ(files_in_folder(), 1);
  }
  records::Output output = open(true);
  output.begin(run);
  EXPECT_EQ(contents_of(file), "old");
  EXPECT_THROW(open(true), InputError);
  output.rows(row);
  EXPECT_EQ(contents_of(file), records::Record{run}.line() + row[0].line());
  EXPECT_THROW(open(true), InputError);
}

TEST_F(MeasuredOutput, AFailureBeforeTheRunRecordLeavesNoFile) {
  for (const bool resume : {false, true})
    open(false, resume).end({records::Ending::failed, "no memory"});
  EXPECT_EQ(files_in_folder(), 0);
}

TEST_F(MeasuredOutput, AFileThatAppearsMeanwhileIsNotReplaced) {
  records::Output output = open(false);
  folder.write("out", "other");
  EXPECT_THROW(output.begin(run), InputError);
  EXPECT_EQ(contents_of(file), "other");
  EXPECT_EQ(files_in_folder(), 1);
}

TEST_F(MeasuredOutput, AFailedWriteLeavesWholeLines) {
  records::Output output = open(false);
  output.begin(run);
  output.rows(row);
  const std::string before = contents_of(file);
  {
    const FileSizeLimit limit{before.size() + 10};
    EXPECT_THROW(output.rows(row), Error);
  }
  output.end({records::Ending::failed});
  EXPECT_EQ(contents_of(file), before + "{\"record\":\"end\",\"status\":\"failed\"}\n");
}

TEST_F(MeasuredOutput, ResumingRestartsAFileCutAnywhereInItsFirstLine) {
  const std::string line = records::Record{run}.line();
  for (std::size_t length = 0; length <= line.size(); ++length) {
    folder.write("out", line.substr(0, length));
    open(false, true).begin(run);
    EXPECT_EQ(contents_of(file), line) << length;
  }
}

TEST_F(MeasuredOutput, ResumingLeavesAnotherFileAlone) {
  for (const std::string text : {"notes", R"({"name":"config")", R"({"record":"runner"})", "{\n}",
                                 "{\"record\":\"run\",\"format\":1,\nnotes\n"}) {
    folder.write("out", text);
    EXPECT_THROW(open(false, true).begin(run), InputError) << text;
    EXPECT_EQ(contents_of(file), text);
  }
}

TEST_F(MeasuredOutput, ResumingTakesNumbersHoweverTheyAreSpelled) {
  run.ranks = 2;
  run.method.workload = {.scale = 1.0 / 3, .work_us = 5};
  run.environment = {.bindings = {{0, "node1", {0, 1}}}};
  Json respelled = records::Record{run}.json();
  respelled.update({{"ranks", 2.0}, {"work_us", 5}, {"scale", 0.3333333333}});
  respelled["bindings"][0]["cpus"] = {0.0, 1.0};
  Json respelled_row = row[0].json();
  respelled_row["bytes"] = 1024.0;
  folder.write("out", respelled.dump() + "\n" + respelled_row.dump());
  records::Output output = open(false, true);
  records::RunRecord other = run;
  other.method.workload.work_us = 5.001;
  EXPECT_THROW(output.begin(other), InputError);
  output.begin(run);
  EXPECT_EQ(output.recall("1024").size(), 1U);
  EXPECT_TRUE(output.recall("2048").empty());
}

TEST_F(MeasuredOutput, ATimelineThatCannotBeWrittenLeavesTheOldOne) {
  folder.write("out", "old");
  const auto draw = [&] { records::Timeline{file, true}.add("ring", {}); };
  {
    const FileSizeLimit limit{10};
    EXPECT_THROW(draw(), Error);
  }
  EXPECT_EQ(contents_of(file), "old");
  EXPECT_EQ(files_in_folder(), 1);
  draw();
  EXPECT_EQ(Json::parse(contents_of(file)).size(), 1U);
}

}  // namespace
}  // namespace gradex::test
