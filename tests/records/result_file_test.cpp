#include <nlohmann/json.hpp>

#include "records/result_file.hpp"

#include <numeric>

#include "records/resumption.hpp"
#include "support/checks.hpp"
#include "support/made_results.hpp"

namespace gradex::test {
namespace {

std::string two_sizes() {
  return made_run({made_row("ring", 8, 1), made_row("mpi", 8, 2), made_row("ring", 16, 1),
                   made_row("mpi", 16, 2)});
}

std::size_t records_in(const std::string& text) {
  const records::ResultFile file{TextFile{"f", text}};
  std::size_t records = 0;
  for (const records::RecordedRun& run : file.runs) records += run.records.size();
  return records;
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
  EXPECT_THAT(refusal(records::Record{records::RunRecord::starting("x")}.json().dump(2)),
              HasSubstr("jq -c"));
  EXPECT_THAT(refusal(R"({"record":"run","format":2})"), HasSubstr("the format is 2"));
  EXPECT_THAT(refusal(records::Record{made_row("ring", 8, 1)}.line()), HasSubstr("first line"));
  EXPECT_THAT(refusal(two_sizes() + "{\"rec\n" + two_sizes()), HasSubstr("f:7:"));
  EXPECT_THAT(refusal("{\"a\":" + std::string(100'000, '[')), HasSubstr("limit of 32"));
}

TEST(ResultFiles, ARowReadsBackAsItWasWritten) {
  const records::Record row = made_row("auto", 4096, 12.5, "ring");
  EXPECT_EQ(records::Record{row.as<records::Result>()}.line(), row.line());
}

TEST(ResultFiles, ABadValueNamesItsFileLineAndKey) {
  const auto refusal = [](const std::string& key, const records::Json& value) {
    records::Json row = records::Record{made_row("ring", 8, 1)}.json();
    row[key] = value;
    return error_of([&] {
      records::ResultFile{TextFile{"f", made_run({{row, ""}})}}.runs[0].all<records::Result>();
    });
  };
  EXPECT_EQ(refusal("time_us", "fast"), "f:2: 'time_us' is \"fast\", but must be a number");
  EXPECT_EQ(refusal("time_us", nullptr), "f:2: the record lacks the key 'time_us'");
  EXPECT_EQ(refusal("ci_low_us", -1), "f:2: 'ci_low_us' is -1, but must be a time of 0 or more");
  EXPECT_EQ(refusal("status", "fine"),
            "f:2: 'status' is \"fine\", but must be ok, skipped or failed");
  EXPECT_EQ(refusal("algorithm", 5), "f:2: 'algorithm' is 5, but must be text");
  EXPECT_THAT(refusal("level_bytes", {{"host", true}}),
              HasSubstr("f:2: 'level_bytes.host' is true"));
  for (const records::Json& count : {records::Json(-4), records::Json(2.5), records::Json(1e300),
                                     records::Json(1ULL << 40), records::Json::array()})
    EXPECT_THAT(refusal("ranks", count),
                AllOf(HasSubstr("f:2: 'ranks' is"), HasSubstr("a whole number")));
  // pandas gives every row the keys of all rows, and spells whole numbers as fractions.
  EXPECT_EQ(refusal("note", nullptr), "no error");
  EXPECT_EQ(refusal("bytes", 8.0), "no error");
  EXPECT_EQ(refusal("of_a_later_release", records::Json::array()), "no error");
}

TEST(Resumption, KeepsWholeUnitsWhereverTheFileIsCut) {
  const std::string run = two_sizes();
  const records::RowUnits sizes{
      [](const records::Record& row) {
        return row.is<records::Result>() ? std::to_string(row.as<records::Result>().bytes) : "";
      },
      2};
  for (std::size_t length = run.find('\n'); length <= run.size(); length += 37) {
    const std::string kept = run.substr(0, length);
    const auto rows = std::min<std::size_t>(std::count(kept.begin(), kept.end(), '}') - 1, 4);
    const records::Resumption resumption{records::ResultFile{TextFile{"f", kept}}.runs[0], sizes};
    EXPECT_EQ(resumption.finished.size(), rows / 2) << length;
    EXPECT_EQ(resumption.kept_lines, static_cast<int>(1 + rows / 2 * 2)) << length;
  }
}

TEST(Statistics, TheTailsIntervalStartsWhereTheBinomialSays) {
  std::vector<double> samples(1000);
  std::iota(samples.begin(), samples.end(), 1);
  // Of 1,000 draws at 1%, at most 16 hit with a chance of 97.4%, and at most 17 with 98.6%.
  EXPECT_EQ(records::summarize(samples).p99_low, 983);
  EXPECT_EQ(records::summarize({5}).p99_low, 5);
}

}  // namespace
}  // namespace gradex::test
