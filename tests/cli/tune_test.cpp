#include <set>

#include "support/checks.hpp"
#include "support/made_results.hpp"
#include "support/program.hpp"

namespace gradex::test {
namespace {

/// The lengths of the sums in a bf16 allreduce on 4 ranks, which give the library's algorithm away.
std::string operand_lengths(const std::string& flags, const std::string& settings = "") {
  const Outcome outcome =
      launch(4, "run -d bf16 -n 1 " + flags, with_fault("operands 1") + " " + settings);
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  std::set<int> lengths;
  for (auto at = outcome.err.find("sum of "); at != std::string::npos;
       at = outcome.err.find("sum of ", at + 1))
    lengths.insert(std::stoi(outcome.err.substr(at + 7)));
  std::string text;
  for (const int length : lengths) text += std::to_string(length) + " ";
  return text;
}

TEST(Tune, AutoFollowsTheTableWithinItsSizes) {
  const ScratchDir folder;
  const std::string results = folder.write(
      "results.jsonl", made_run({made_row("tree", 1024, 1), made_row("ring", 1024, 2),
                                 made_row("mpi", 4096, 1), made_row("ring", 4096, 2)}));
  const std::string table = folder.path("tuning.csv");
  ASSERT_EQ(gradex("tune " + results + " --table " + table).status, 0);
  EXPECT_THAT(gradex("tune " + results + " --table " + table).err, HasSubstr("exists"));
  EXPECT_THAT(gradex("tune " + results + " --rules " + folder.path("r")).err, HasSubstr("mpi:all"));

  const Outcome outcome = launch(4, "run --algo auto -b 256 -e 16K -f 4 -n 1 --format json",
                                 "env GRADEX_TUNING=" + table);
  std::vector<std::string> chosen;
  for (const Json& result : records_of(outcome.out, "result"))
    chosen.push_back(result.at("chosen"));
  EXPECT_THAT(chosen, ElementsAre("shared", "tree", "mpi", "shared"));
  EXPECT_THAT(launch(2, "run --tuning " + results).err, HasSubstr("is not a tuning table"));
}

TEST(Tune, OpenMpisAlgorithmsAreTheOnesNamedOrAreSkipped) {
  const std::string sweep = launch(4, "run --algo mpi:all -b 8 -e 8 -n 1 --format json").out;
  EXPECT_EQ(row_of(records_of(sweep, "result"), "mpi:ring")["status"], "skipped");
  EXPECT_EQ(row_of(records_of(sweep, "result"), "mpi:linear")["status"],
            has_open_mpi() ? "ok" : "skipped");
  if (!has_open_mpi()) return;
  EXPECT_EQ(operand_lengths("-b 8K -e 8K --algo mpi:recursive-doubling"), "4096 ");
  EXPECT_EQ(operand_lengths("-b 8K -e 8K --algo mpi:ring"), "1024 ");
  EXPECT_EQ(operand_lengths("-b 8K -e 8K --algo mpi:rabenseifner"), "1024 2048 ");
  EXPECT_EQ(operand_lengths("-b 8M -e 8M --algo mpi:segmented-ring"), "524288 ");
}

TEST(Tune, OpenMpiObeysOurRules) {
  if (!has_open_mpi()) GTEST_SKIP() << "the rules are for Open MPI";
  const ScratchDir folder;
  const std::string results = folder.write(
      "results.jsonl",
      made_run({made_row("mpi", 64, 2), made_row("mpi:ring", 64, 1), made_row("mpi", 1 << 20, 2),
                made_row("mpi:recursive-doubling", 1 << 20, 1)}));
  const std::string advice = gradex("tune " + results + " --rules " + folder.path("rules") +
                                    " | sed -n 's/^export //p' | xargs")
                                 .out;
  const std::string settings = advice.substr(0, advice.find('\n'));
  const std::string sweep = "--algo mpi -b 64 -e 1M -f 16384";
  EXPECT_EQ(operand_lengths(sweep, settings), "8 524288 ");
  EXPECT_NE(operand_lengths(sweep), "8 524288 ");
  EXPECT_EQ(operand_lengths("--algo mpi -b 4M -e 4M", settings),
            operand_lengths("--algo mpi -b 4M -e 4M"));
}

}  // namespace
}  // namespace gradex::test
