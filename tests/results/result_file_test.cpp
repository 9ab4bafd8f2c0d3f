#include "results/result_file.hpp"

#include <numeric>

#include "results/resumption.hpp"
#include "support/checks.hpp"
#include "support/made_results.hpp"

namespace gradex::test {
namespace {

std::string two_sizes() {
  return made_run({made_row("ring", 8, 1), made_row("mpi", 8, 2), made_row("ring", 16, 1),
                   made_row("mpi", 16, 2)});
}

std::size_t records_in(const std::string& text) {
  return ResultFile{TextFile{"f", text}}.lines().size();
}

TEST(ResultFiles, OpenThroughNoiseAndWhenCutShort) {
  const std::string run = two_sizes();
  EXPECT_EQ(records_in("\xEF\xBB\xBFLoading module openmpi\r\n\r\n" + run + "srun: job 7 done\n"),
            6U);
  EXPECT_EQ(records_in(run + run), 12U);
  EXPECT_EQ(records_in(run.substr(0, run.size() - 4)), 5U);
}

TEST(ResultFiles, OthersAreRefusedWithTheCause) {
  const auto refusal = [](const std::string& text) { return error_of([&] { records_in(text); }); };
  EXPECT_THAT(refusal("kind,algorithm\nmeasured,ring\n"), HasSubstr("not a table or CSV"));
  EXPECT_THAT(refusal(run_record("x").dump(2)), HasSubstr("jq -c"));
  EXPECT_THAT(refusal(R"({"record":"run","format":2})"), HasSubstr("the format is 2"));
  EXPECT_THAT(refusal(to_json_line(made_row("ring", 8, 1))), HasSubstr("first line"));
  EXPECT_THAT(refusal(two_sizes() + "{\"rec\n" + two_sizes()), HasSubstr("f:7:"));
  EXPECT_THAT(refusal("{\"a\":" + std::string(100'000, '[')), HasSubstr("limit of 32"));
}

TEST(ResultFiles, ARowReadsBackAsItWasWritten) {
  const Record row = made_row("auto", 4096, 12.5, "ring");
  EXPECT_EQ(to_record(result_from(row)), row);
}

TEST(Resumption, KeepsWholeUnitsWhereverTheFileIsCut) {
  const std::string run = two_sizes();
  const RowUnits sizes{
      [](const Record& row) { return row.contains("bytes") ? row.at("bytes").dump() : ""; }, 2};
  for (std::size_t length = run.find('\n'); length <= run.size(); length += 37) {
    const std::string kept = run.substr(0, length);
    const auto rows = std::min<std::size_t>(std::count(kept.begin(), kept.end(), '}') - 1, 4);
    const Resumption resumption{ResultFile{TextFile{"f", kept}}, sizes};
    EXPECT_EQ(resumption.finished.size(), rows / 2) << length;
    EXPECT_EQ(resumption.kept_lines, static_cast<int>(1 + rows / 2 * 2)) << length;
  }
}

TEST(Statistics, TheTailsIntervalStartsWhereTheBinomialSays) {
  std::vector<double> samples(1000);
  std::iota(samples.begin(), samples.end(), 1);
  // Of 1,000 draws at 1%, at most 16 hit with a chance of 97.4%, and at most 17 with 98.6%.
  EXPECT_EQ(summarize(samples).p99_low, 983);
  EXPECT_EQ(summarize({5}).p99_low, 5);
}

}  // namespace
}  // namespace gradex::test
