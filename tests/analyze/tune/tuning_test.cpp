#include "analyze/tune/choice.hpp"
#include "support/checks.hpp"
#include "support/made_results.hpp"

namespace gradex::test {
namespace {

std::vector<analyze::Choice> choices_from(const std::vector<records::Record>& rows,
                                          analyze::TuningTarget target) {
  return analyze::choose(
      analyze::TuningData{std::vector{records::ResultFile{TextFile{"f", made_run(rows)}}}}, target);
}

std::string selection_from(const std::vector<records::Record>& rows,
                           analyze::TuningTarget target = analyze::TuningTarget::gradex_auto) {
  std::string text;
  for (const auto& [rule, speedup] : choices_from(rows, target))
    text += fmt::format("{}-{} {} {:g};", rule.from_bytes, rule.to_bytes, rule.algorithm->name,
                        speedup.value_or(0));
  return text;
}

TEST(Tuning, TheWinnerTakesTheSizesNearestToIt) {
  EXPECT_EQ(selection_from({made_row("butterfly", 64, 1), made_row("ring", 64, 2),
                            made_row("butterfly", 1024, 5), made_row("ring", 1024, 3),
                            made_row("mpi:ring", 1024, 1)}),
            "0-255 butterfly 0;256-2048 ring 0;");
}

TEST(Tuning, NoiseChangesNoChoice) {
  EXPECT_EQ(selection_from({made_row("butterfly", 256, 1), made_row("ring", 256, 2),
                            made_row("butterfly", 1024, 3.1), made_row("ring", 1024, 3)}),
            "128-2048 butterfly 0;");
  EXPECT_EQ(selection_from({made_row("auto", 8, 3.1, "tree"), made_row("ring", 8, 3)}),
            "0-16 tree 1;");
  EXPECT_EQ(selection_from({made_row("mpi", 8, 3.1), made_row("mpi:ring", 8, 3),
                            made_row("mpi", 32, 6), made_row("mpi:ring", 32, 3)},
                           analyze::TuningTarget::open_mpi),
            "0-15 mpi 1;16-64 mpi:ring 2;");
}

TEST(Tuning, ARowThatSumsFewerGradientsNeverWins) {
  records::Result served = made_row("ps-central", 8, 1);
  served.dedicated_servers = 1;
  EXPECT_EQ(selection_from({served, made_row("ring", 8, 3), made_row("mpi", 8, 2)}), "0-16 mpi 0;");
}

TEST(SelectionTables, ReadAsASpreadsheetSavesThem) {
  const comm::SelectionTable table{TextFile{"t",
                                            "\xEF\xBB\xBF"
                                            "Algorithm;Collective;ranks;nodes;groups;from_bytes;to_"
                                            "bytes\r\n\r\nRING;Allreduce;4;2;2;64K;1048576\r\n"}};
  const comm::JobShape shape{comm::Collective::allreduce, 4, 2, 2};
  EXPECT_EQ(table.find(shape, 65536)->name, "ring");
  EXPECT_EQ(table.find({comm::Collective::allreduce, 4, 2, 4}, 65536)->name, "ring");
  EXPECT_EQ(table.find(shape, 65535), nullptr);
  EXPECT_EQ(table.find(shape, 1048577), nullptr);
  EXPECT_EQ(table.find({comm::Collective::allreduce, 4, 1, 1}, 65536), nullptr);
}

TEST(SelectionTables, MistakesNameTheLine) {
  const auto refusal = [](const std::string& rows) {
    return error_of([&] {
      comm::SelectionTable{TextFile{"t", comm::SelectionTable::text_of({}) + rows}};
    });
  };
  EXPECT_THAT(refusal("allreduce,4,1,1,0,8,rign\n"), HasSubstr("t:2: unknown algorithm"));
  EXPECT_THAT(refusal("allreduce,4,1,1,0,8,auto\n"), HasSubstr("cannot run"));
  EXPECT_THAT(refusal("allreduce,4,1,1,0,8\n"), HasSubstr("lacks a cell"));
  EXPECT_THAT(refusal("allreduce,4,1,1,0,8,ring\nallreduce,4,1,1,8,9,tree\n"),
              HasSubstr("t:3: its sizes overlap"));
}

}  // namespace
}  // namespace gradex::test
