#include <random>

#include "analyze/import/imported.hpp"

namespace gradex::test {
namespace {

constexpr const char* nccl_halves = "time algbw busbw #wrong time algbw busbw #wrong";

/// A run that lists `listed` ranks, two on each host.
std::string nccl_text(const std::string& program, int listed, const std::string& halves,
                      const std::string& rows, const std::string& footer = "0 OK") {
  std::string text =
      fmt::format("# Collective test starting: {}_perf\n# nThread 1 nGpus 1\n", program);
  for (int rank = 0; rank < listed; ++rank)
    text += fmt::format("#  Rank {:2} Group  0 Pid 7 on host{} device 0 [0000:10:00] GPU\n", rank,
                        rank / 2);
  return fmt::format(
      "{}#  out-of-place  in-place\n#  size  count  type  redop  root  {}\n{}# Out of bounds "
      "values : {}\n",
      text, halves, rows, footer);
}

TEST(ImportNccl, WrongResults) {
  EXPECT_EQ(imported_keys(sample_log("nccl-many-wrong.log"), {"status", "time_us"}), "failed -;");
  EXPECT_EQ(imported_keys(sample_log("accept-failed-row.log"), {"status"}), "ok;failed;");
  EXPECT_EQ(imported_keys(sample_log("nccl-old-error-column.log"), {"bytes", "status"},
                          {.collective = "allreduce"}),
            "1024 failed;4096 ok;");
  const std::string whole = sample_log("accept-failed-row.log");
  EXPECT_EQ(imported_keys(whole.substr(0, whole.find("900.00")), {"status"}), "ok;failed;");
  const std::string unchecked =
      "1000000 250000 float sum -1 100.00 10.00 10.00 N/A 100.00 10.00 10.00 N/A\n";
  EXPECT_EQ(imported_keys(nccl_text("all_reduce", 2, nccl_halves, unchecked), {"status"}), "ok;");
  EXPECT_EQ(
      imported_keys(nccl_text("all_reduce", 2, nccl_halves, unchecked, "1 FAILED"), {"status"}),
      "failed;");
}

TEST(ImportNccl, RanksAgreeWithTheBusFactor) {
  const std::vector<std::string> keys{"ranks", "nodes", "concurrent_groups", "busbw_gbs"};
  EXPECT_EQ(imported_keys(sample_log("nccl-split-groups.log"), keys), "2 2 4 13.981;");
  EXPECT_EQ(imported_keys(sample_log("nccl-gather.log"), keys), "4 2 - 7.8643;");
  const std::string cut = sample_log("nccl-rank-list-cut.log");
  EXPECT_EQ(imported_keys(cut, keys), "16 - - 19.661;16 - - 201.33;");
  EXPECT_THAT(import_warnings(cut), ElementsAre(HasSubstr("implies 16")));
  EXPECT_EQ(imported_keys(cut, {"ranks"}, {.ranks = 32}), "32;32;");
  EXPECT_THAT(import_warnings(cut, {.ranks = 32}),
              testing::Contains(HasSubstr("differs from the log's")));
  const std::string coarse = "100000 25000 float sum -1 100.00 1.00 1.99 0 100.00 1.00 1.99 0\n";
  EXPECT_THAT(error_of([&] { imported(nccl_text("all_reduce", 4, nccl_halves, coarse)); }),
              HasSubstr("--ranks"));
}

TEST(ImportNccl, AnyRunGivesBackItsRanksAndTimeWithoutAWarning) {
  std::mt19937 random{1};
  for (int trial = 0; trial < 200; ++trial) {
    const int ranks = 2 + static_cast<int>(random() % 40);
    const bool of_allreduce = trial % 2 == 0;
    const double bytes = 0x1p10 * static_cast<double>(1U << (random() % 20));
    const double time = 10 + static_cast<double>(random() % 900);
    const double algbw = bytes / time / 1e3;
    const std::string half = fmt::format("{:.2f} {:.2f} {:.2f} 0", time, algbw,
                                         algbw * (of_allreduce ? 2 : 1) * (ranks - 1) / ranks);
    const std::string log =
        nccl_text(of_allreduce ? "all_reduce" : "all_gather", ranks, nccl_halves,
                  fmt::format("{0:.0f} 1 float sum -1 {1} {1}\n", bytes, half));
    ASSERT_EQ(imported_keys(log, {"ranks", "nodes", "time_us"}),
              fmt::format("{} {} {};", ranks, (ranks + 1) / 2, time))
        << log;
    ASSERT_THAT(import_warnings(log), IsEmpty()) << log;
  }
}

TEST(ImportNccl, OperationsLongTimesAndDebugOutput) {
  EXPECT_EQ(imported_keys(sample_log("nccl-other-operations.log"),
                          {"operation", "time_us", "buffer_location"}),
            "sum 100 device;max 400 device;");
  EXPECT_EQ(imported_keys(sample_log("nccl-ten-seconds.log"), {"time_us"}), "1.0412e+07;");
  EXPECT_EQ(imported(sample_log("nccl-socket-nthreads.log")), "allreduce 2 1073741824 22000;");
  const std::string split =
      "1000000 250000 float max -1host0:1:1 [0] NCCL INFO a\nhost1:2:2 [0] NCCL INFO b\n"
      "  125.00 8.00 8.00 03f2a:1:1 [0] NCCL INFO c\n  100.00 10.00 10.00 0\n";
  EXPECT_EQ(imported_keys(nccl_text("all_reduce", 2, nccl_halves, split),
                          {"operation", "status", "time_us", "out_of_place_us"}),
            "max ok 100 125;");
}

TEST(ImportNccl, DebugOutputAtAnyPlaceInARow) {
  const std::string row =
      "     1048576  262144  float  sum  -1  131.07  8.00  8.00  0  104.86  10.00  10.00  0\n";
  const std::string next =
      "     2097152  524288  float  sum  -1  262.14  8.00  8.00  0  209.72  10.00  10.00  0\n";
  const std::vector<std::string> keys{"bytes",  "dtype",   "operation",
                                      "status", "time_us", "out_of_place_us"};
  const std::string last = "2097152 f32 sum ok 209.72 262.14;";
  const std::string both = "1048576 f32 sum ok 104.86 131.07;" + last;
  for (std::size_t at = 0; at < row.size(); ++at) {
    const auto split_by = [&](const std::string& noise) {
      return nccl_text("all_reduce", 2, nccl_halves, std::string{row}.insert(at, noise) + next);
    };
    const std::string log = split_by("host0:261:261 [0] NCCL INFO Connected 12 rings\n");
    ASSERT_EQ(imported_keys(log, keys), both) << log;
    ASSERT_THAT(import_warnings(log), IsEmpty()) << log;
    for (const char* noise :
         {"3f2a:261:261 [0] NCCL INFO a\n", "other:261:261 [0] NCCL INFO a\n",
          "\nhost0:261:261 [0] net.cc:9 NCCL WARN a\n", "host0:261:261 [0] NCCL INFO a"}) {
      const std::string other = split_by(noise);
      const std::string rows = imported_keys(other, keys);
      ASSERT_EQ(rows, import_fault(other).empty() ? both : last) << other;
    }
  }
}

TEST(ImportNccl, PerIterationColumnsAndTimestamps) {
  const std::string half = "time algbw busbw #wrong i_min i_max i_p99 i_cv% ";
  const std::string row =
      "1000000 250000 float sum -1 125.00 8.00 8.00 0 120.00 130.00 129.00 2.00 "
      "100.00 10.00 10.00 0 90.00 111.00 110.00 3.00  2026-01-05 10:00:00\n";
  EXPECT_EQ(imported_keys(nccl_text("all_reduce", 2, half + half + "timestamp", row),
                          {"status", "time_us", "p99_us"}),
            "ok 100 110;");
}

TEST(ImportNccl, CpuTimeIsNotTheLatency) {
  const std::string log =
      nccl_text("all_reduce", 2, "cputime algbw busbw #wrong cputime algbw busbw #wrong",
                "8 2 float sum -1 4.00 0.00 0.00 0 4.00 0.00 0.00 0\n"
                "1000000 250000 float sum -1 4.00 8.00 8.00 0 4.00 10.00 10.00 0\n");
  EXPECT_EQ(imported(log), "allreduce 2 1000000 100;");
  EXPECT_THAT(import_warnings(log), ElementsAre(HasSubstr("the CPU's")));
}

TEST(ImportNccl, ARowThatContradictsItselfIsLeftOut) {
  const std::string log =
      nccl_text("all_reduce", 2, nccl_halves,
                "1000000 250000 float sum -1 100.00 10.00 10.00 0 10.00 10.00 10.00 0\n");
  EXPECT_THAT(error_of([&] { imported(log); }), HasSubstr("not the algbw beside it"));
}

TEST(ImportNccl, OldAllgatherPrintsBusbwTwice) {
  const std::string log = nccl_text("all_gather", 4, nccl_halves,
                                    "1000000 62500 float -1 100.0 7.50 7.50 0 100.0 7.50 7.50 0\n");
  EXPECT_EQ(imported_keys(log, {"ranks", "time_us", "busbw_gbs"}), "4 100 7.5;");
  EXPECT_THAT(import_warnings(log), IsEmpty());
}

TEST(ImportNccl, JsonWholeAndCutShort) {
  const std::string start =
      R"({"version":1,"args":["./build/all_reduce_perf","-g","2"],"env":["A=1"],
    "config":{"nthreads":1,"ngpus":2,"devices":[{"rank":0,"group":0,"hostname":"a"},{"rank":2,"group":0,"hostname":"b"}]},
    "results":[{"size":1000000,"type":"half","redop":"sum",
      "out_of_place":{"time":125.0,"alg_bw":8.0,"bus_bw":12.0,"nwrong":null},
      "in_place":{"time":100.0,"alg_bw":10.0,"bus_bw":15.0,"nwrong":0.0}},)";
  const std::string rest = R"({"size":2000000,"type":"half","redop":"sum",
      "out_of_place":{"time":200.0,"alg_bw":10.0,"bus_bw":15.0,"nwrong":7.0},
      "in_place":{"time":200.0,"alg_bw":10.0,"bus_bw":15.0,"nwrong":0.0}}],"out_of_bounds":{"count":1}})";
  const std::vector<std::string> keys{"collective", "ranks",     "nodes", "dtype",
                                      "status",     "busbw_gbs", "line"};
  EXPECT_EQ(imported_keys(start + rest, keys),
            "allreduce 4 2 f16 ok 15 3;allreduce 4 2 f16 failed - 5;");
  EXPECT_EQ(imported(start + rest.substr(0, 30)), "allreduce 4 1000000 100;");
  EXPECT_THAT(import_warnings(start), ElementsAre(HasSubstr("cut short"), HasSubstr("no footer")));
  EXPECT_THAT(import_fault(start), HasSubstr("cut short"));
  const std::string whole = start + rest;
  const std::string text = nccl_text("all_reduce", 2, nccl_halves,
                                     "3000 750 float sum -1 1.00 3.00 3.00 0 1.00 3.00 3.00 0\n");
  const std::string mixed = "$ cat a.json\n" + whole + whole + "\n" + text + whole + "\n$ exit\n";
  EXPECT_EQ(imported_keys(mixed, {"line"}), "4;6;10;12;21;25;27;");
  EXPECT_EQ(import_fault(mixed), "");
  EXPECT_THAT(import_fault(text + whole.substr(20)), HasSubstr("JSON"));
}

}  // namespace
}  // namespace gradex::test
