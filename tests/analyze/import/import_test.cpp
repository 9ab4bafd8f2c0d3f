#include <filesystem>

#include "analyze/import/imported.hpp"
#include "analyze/import/launcher.hpp"

namespace gradex::test {
namespace {

TEST(Import, OsuThroughLabelsProseAndADeath) {
  const std::string log =
      "Hi, here are 2 runs\n"
      " 0: # OSU MPI Latency Test v5.6.2\n 0: # Size Latency (us)\n 0: 8   0:   1.25\n 1: UCX WARN "
      "3 7\n"
      "[1,0]<stdout>:# OSU MPI Bandwidth Test v7.1\n[1,0]<stdout>:1000[1,0]<stdout>:   500.00\n"
      "# OSU MPI All-to-All Personalized Exchange Latency Test v7.4\r\n# Datatype: MPI_CHAR.\r\n"
      "# Size Avg Latency(us) Min Latency(us) Max Latency(us) Iterations\r\n16 9.50 8.00 11.00 "
      "1000\r\n32 1";
  EXPECT_EQ(imported(log, {.ranks = 4}), "pingpong 2 8 1.25;bandwidth 2 1000 2;alltoall 4 64 9.5;");
  EXPECT_EQ(imported_keys(log, {"slowest_rank_us"}, {.ranks = 4}), "-;-;11;");
  EXPECT_THAT(import_warnings(log, {.ranks = 4}),
              ElementsAre(HasSubstr("log:12: the row is cut short")));
  EXPECT_THAT(error_of([&] { imported(log); }), AllOf(HasSubstr("log:11"), HasSubstr("--ranks")));
}

TEST(Import, OsuTakesRanksFromAnEchoedCommandAndRowsFromBeforeNoise) {
  EXPECT_EQ(
      imported(
          "+ mpirun -np 8 ./osu_allreduce\n2026-01-05T10:00:00Z # OSU MPI Allreduce Latency Test\n"
          "[Jan 05 10:00:01] 4 5.47 UCX WARN 7\n10:00:02 8 5.89\n"),
      "allreduce 8 4 5.47;allreduce 8 8 5.89;");
}

TEST(Import, ImbKeepsTheSlowestRank) {
  EXPECT_EQ(imported("#    Intel (R) MPI Benchmarks 4.1, MPI-1 part\n# Benchmarking Allgather\n# "
                     "#processes = 8\n# ( 8 additional processes waiting in MPI_Barrier)\n"
                     "#bytes #repetitions t_min[usec] t_max[usec] t_avg[usec]\n4 1000 1.00 3.00 "
                     "2.00\n8 time-out.; Time limit\n"
                     "# Benchmarking Uniband\n# #processes = 2\n#bytes #repetitions Mbytes/sec "
                     "Msg/sec\n1048576 40 1000.00 1000\n"),
            "allgather 8 32 3;allgather 8 64 -;multi-bandwidth 2 1048576 1000;");
}

TEST(Import, OldNcclTestsWithDebugOutputInARow) {
  const std::string head =
      "# nThread 1 nGpus 1 minBytes 8\n#   Rank  0 Pid 11 on a device 0 [0x1] V100\n#   Rank  1 "
      "Pid 12 on a device 1 [0x2] V100\n"
      "#   Rank  2 Pid 11 on b device 0 [0x1] V100\n#   Rank  3 Pid 12 on b device 1 [0x2] V100\n"
      "#   out-of-place    in-place\n#  size  count  type  redop  time  algbw  busbw  error  time  "
      "algbw  busbw  error\n";
  EXPECT_EQ(imported(head + "8 2 float sumnode-a:11:11 [0] NCCL INFO Launch mode Parallel\n  20.51 "
                            "0.00 0.00 1e-07 19.80 0.00 0.00 1e-07\n"
                            "100000000 25000000 float sum 10000 10.00 15.00 1e-07 12500 8.00 12.00 "
                            "1e-07\n200000000 50000000 float sum 20000 10.00\n"),
            "allreduce 4 8 19.8;allreduce 4 100000000 12500;");
  const std::string gathered =
      head + "1000000 62500 float none -1 100.0 10.00 7.50 0 100.0 10.00 7.50 3\n";
  EXPECT_THAT(error_of([&] { imported(gathered); }), HasSubstr("--collective"));
  EXPECT_EQ(imported(gathered, {.collective = "all_gather"}), "allgather 4 1000000 -;");
}

TEST(Import, TablesAsSpreadsheetsSaveThem) {
  EXPECT_EQ(imported("\xEF\xBB\xBFOur runs\r\nCollective;Ranks;Bytes;Time "
                     "(us)\r\nAll_Reduce;64;2048;1.396,3\r\n\r\npingpong;2;8K;1,05\r\n"),
            "allreduce 64 2048 1396.3;pingpong 2 8192 1.05;");
  EXPECT_THAT(
      error_of([] { imported("collective,ranks,bytes,time_us\nallreduce,2,8,\"1,396\"\n"); }),
      HasSubstr("log:2: '1,396' could"));
  EXPECT_THAT(error_of([] { imported("nothing here\n"); }), HasSubstr("holds no times"));
}

TEST(Import, CsvKeepsFailedRowsAndOperations) {
  const std::string table =
      "collective,ranks,bytes,time_us,status,operation\nallreduce,2,8,5,ok,max\nallreduce,2,16,,"
      "failed,sum\n"
      "allreduce,2,32,,skipped,sum\n";
  EXPECT_EQ(imported_keys(table, {"bytes", "status", "operation"}), "8 ok max;16 failed sum;");
  EXPECT_THAT(import_warnings(table), ElementsAre(HasSubstr("log:3"), HasSubstr("log:4")));
}

TEST(Import, LaunchersCommands) {
  for (const char* launcher :
       {"srun -N 2 -n 8", "srun -n8 -N2", "/usr/bin/srun --ntasks=8 --nodes=2",
        "srun --nodes 2 --ntasks-per-node 4", "srun -J osu_run -N2 -n 8 -c 16",
        "mpirun --np 8 -N 4", "mpirun -np 8 --map-by ppr:4:node -x A=1",
        "mpiexec.hydra -ppn 4 -hosts a,b", "mpirun -n 8 -H a:4,b:4,c:4", "aprun -n 8 -N 4",
        "mpirun -H a:4,b:4 -n 4 ./osu_allreduce : -n 4"}) {
    EXPECT_EQ(analyze::launched_job(fmt::format("$ {} ./osu_allreduce -N 3 -m 8", launcher)),
              (analyze::JobSize{8, 2}))
        << launcher;
  }
  EXPECT_EQ(analyze::launched_job("srun -N 2-4 -n $TASKS osu_bcast"), analyze::JobSize{});
  EXPECT_EQ(analyze::launched_job("srun -n 8 hostname"), std::nullopt);
  const std::string table = "# OSU MPI Allreduce Latency Test\n8 5.00\n";
  EXPECT_EQ(
      imported_keys("+ srun -N 2 \\\n> -n \\\n 8 ./osu_allreduce\n" + table, {"ranks", "nodes"}),
      "8 2;");
  EXPECT_THAT(import_warnings("srun -n 4 osu_allreduce\nsrun -n 8 osu_allreduce\n" + table),
              ElementsAre(HasSubstr("different sizes")));
}

TEST(Import, AFlagOverridesWhatIsInferredButNotWhatTheToolPrinted) {
  const std::string launched = sample_log("osu-launcher-spellings.txt");
  EXPECT_EQ(imported_keys(launched, {"ranks", "nodes"}), "8 2;");
  EXPECT_EQ(imported_keys(launched, {"ranks", "nodes"}, {.ranks = 16, .nodes = 4}), "16 4;");
  EXPECT_THAT(import_warnings(launched, {.ranks = 16}), ElementsAre(HasSubstr("suggests 8 ranks")));
  EXPECT_EQ(imported_keys(sample_log("imb-map.txt"), {"ranks"}, {.ranks = 4}), "32;");
  EXPECT_THAT(import_warnings(sample_log("imb-map.txt"), {.ranks = 4}),
              ElementsAre(HasSubstr("states 32 ranks")));
  const std::string pair = "# OSU MPI Latency Test\n8 5.00\n";
  EXPECT_EQ(imported_keys(pair, {"nodes"}, {.nodes = 1}), "1;");
  EXPECT_EQ(imported_keys(pair, {"nodes"}, {.nodes = 16}), "-;");
}

TEST(Import, FlagsThatContradictTheLogDrawAWarning) {
  const std::string log = "# OSU MPI Allreduce Latency Test\n8 5.00\n";
  EXPECT_THAT(import_warnings(log, {.ranks = 4, .nodes = 8}),
              ElementsAre(HasSubstr("only 4 ranks")));
  EXPECT_THAT(import_warnings(log, {.ranks = 4, .collective = "allgather"}),
              ElementsAre(HasSubstr("states allreduce")));
  EXPECT_THAT(import_warnings(log, {.ranks = 4, .nodes = 4, .collective = "allreduce"}), IsEmpty());
}

TEST(Import, PrefixesOfTimesAndHosts) {
  for (const char* prefix : {"node01: ", "Mon Jan  5 10:00:00 2026<stdout>:",
                             "Mon Jan  5 10:00:00 2026[1,0]<stdout>:"}) {
    EXPECT_EQ(
        imported(fmt::format("{0}# OSU MPI Latency Test\n{0}8 5.00\ntotal: 9 1.00\n", prefix)),
        "pingpong 2 8 5;")
        << prefix;
  }
  EXPECT_THAT(import_warnings("a: # OSU MPI Latency Test\nb: # Size Latency (us)\na: 8 5.00\n"),
              ElementsAre(HasSubstr("several hosts")));
}

TEST(Import, ErrorsAndDamagedRowsAreFaults) {
  const std::string osu = "# OSU MPI Latency Test\n# Size Latency (us)\n8 5.00\n";
  const std::string imb =
      "# Benchmarking Bcast\n# #processes = 2\n#bytes #repetitions t_max[usec]\n";
  const std::string perftest = "Send BW Test\n#bytes #iterations BW average[MB/sec]\n";
  for (const std::string& rest : std::vector<std::string>{
           "a: Test NCCL failure common.cu:307 'unhandled system error'\n",
           " Completion with error at client\n",
           "slurmstepd: error: *** JOB 1 ON a CANCELLED AT 10:00 DUE TO TIME LIMIT ***\n", "16 3",
           "64 nan\n", "64 -nan\n", "64 inf\n", "WARNING: release failed 16 6.00\n",
           "# OSU MPI Latency Test\n# Size Latency (us)\n", imb, perftest,
           imb + "4 10 1.00\nWARNING 8 10 1.00\n", perftest + "4 10 1.00\nWARNING8 10 1.00\n"})
    EXPECT_THAT(import_fault(osu + rest), HasSubstr("log:")) << rest;
  EXPECT_EQ(import_fault(osu + "real 1.50\nnode01 12.50\nno error occurred\n"), "");
}

TEST(Import, RepeatedWarningsAreCounted) {
  std::string log = "# OSU MPI Latency Test\n8 5.00\n";
  for (int i = 0; i < 2000; ++i) log += "8 5.00\n";
  const std::vector<std::string> warnings = import_warnings(log);
  ASSERT_EQ(warnings.size(), 5U);
  EXPECT_THAT(warnings.back(), HasSubstr("1,995 more like this, up to line 2002"));
}

TEST(Import, LinesAreValidJsonWhateverTheFileIsCalled) {
  std::string text;
  for (const char* name : {"nccl-split-groups.log", "nccl-ten-seconds.log", "accept-failed-row.log",
                           "imb-map.txt", "osu-fail-with-tails.txt"})
    text += sample_log(name);
  const analyze::ImportedLog log =
      analyze::import_log(TextFile{"a \"b\"\\\t\xc3\xa9.log", text}, {.ranks = 2});
  ASSERT_EQ(log.rows.size(), 7U);
  for (const analyze::ImportedRow& row : log.rows) {
    const records::Json parsed =
        records::Json::parse(records::Record{analyze::to_result(log, row)}.line());
    EXPECT_EQ(parsed.at("source"), log.source);
    EXPECT_EQ(parsed.at("bytes"), row.bytes);
  }
}

TEST(Import, RealLogsLoad) {
  const std::string samples = GRADEX_SOURCE_DIR "/../shared/samples/";
  if (!std::filesystem::exists(samples))
    GTEST_SKIP() << "the sample logs are not beside the checkout";
  const analyze::ImportedLog nccl =
      analyze::import_log(analyze::read_log(samples + "nccl/h100-10n-1gpu-v2.17.8-multi.out"), {});
  EXPECT_EQ(nccl.rows.size(), 50U);
  EXPECT_NEAR(analyze::to_result(nccl, nccl.rows.front()).busbw_gbs(), 42.95, 0.01);
  EXPECT_THAT(nccl.warnings, IsEmpty());
  const analyze::ImportedLog osu = analyze::import_log(
      analyze::read_log(samples + "osu/set-aws-efa/hpc6a-32n-96ppn.out"), {.ranks = 3072});
  EXPECT_EQ(osu.rows.size(), 28U * (24 + 23) + 19);
  EXPECT_THAT(osu.warnings, IsEmpty());
}

}  // namespace
}  // namespace gradex::test
