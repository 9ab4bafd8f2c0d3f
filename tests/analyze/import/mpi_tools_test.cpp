#include "analyze/import/imported.hpp"

namespace gradex::test {
namespace {

TEST(ImportOsu, RanksTypesAndValidation) {
  EXPECT_EQ(imported_keys(sample_log("osu-srun-N.txt"), {"ranks", "nodes", "bytes"}), "8 2 8192;");
  EXPECT_EQ(imported_keys(sample_log("osu-fail-with-tails.txt"), {"bytes", "status", "p99_us"},
                          {.ranks = 2}),
            "8 ok 2.5;16 failed -;");
  EXPECT_EQ(imported_keys(sample_log("osu-all-types.txt"), {"dtype", "time_us"}, {.ranks = 4}),
            "byte 10;i32 20;f32 30;");
  const std::string head =
      "# OSU MPI Latency Test v7.5\n# Size Latency (us) Validation\n8 1.00 Pass\n";
  const std::string error =
      "DATA VALIDATION ERROR: osu_latency exited with status 1 on message size 16.\n";
  EXPECT_EQ(imported_keys(head + error, {"bytes", "status"}), "8 ok;16 failed;");
  EXPECT_EQ(imported_keys(head + "16 1.00 Fail\n" + error, {"bytes", "status"}), "8 ok;16 failed;");
}

TEST(ImportOsu, LibrariesAndTestsKeepTheirOwnNames) {
  EXPECT_EQ(imported(sample_log("osu-one-sided.txt")),
            "put-latency 2 8 4.2;accumulate-latency 2 1048576 2100;");
  EXPECT_EQ(
      imported_keys(sample_log("osu-other-libraries.txt"),
                    {"collective", "algorithm", "buffer_location", "busbw_gbs"}, {.ranks = 4}),
      "allreduce rccl device 0.0768;allreduce mpi-persistent host 0.0768;broadcast openshmem host "
      "0.0512;");
  for (const auto& [title, expected] : std::vector<std::pair<std::string, std::string>>{
           {"MPI-CUDA MANAGED Allreduce Latency", "allreduce 4 8 managed;"},
           {"MPI-ROCM Gather Latency", "gather 4 32 device;"},
           {"MPI All-to-Allv Personalized Exchange Latency", "alltoallv 4 32 host;"},
           {"MPI Neighborhood Allgather Latency", "neighbor-allgather 4 8 host;"},
           {"MPI Reduce_scatter_block Latency", "reduce-scatter-block 4 8 host;"},
           {"MPI Multi Latency", "multi-latency 4 8 host;"},
           {"MPI Multi-threaded Latency", "multi-threaded-latency 2 8 host;"},
           {"MPI Latency Persistent", "pingpong 2 8 host;"},
           {"MPI Bi-Directional Bandwidth", "bibandwidth 2 8 host;"},
           {"MPI_Put-CUDA Bi-directional Bandwidth", "put-bibandwidth 2 8 device;"},
           {"MPI_Get_accumulate latency", "get-accumulate-latency 2 8 host;"},
           {"OpenSHMEM Put", "put-latency 2 8 host;"}}) {
    EXPECT_EQ(imported_keys("# OSU " + title + " Test v7.5\n8 2.00\n",
                            {"collective", "ranks", "bytes", "buffer_location"}, {.ranks = 4}),
              expected);
  }
  EXPECT_EQ(imported_keys("# OSU MPI-CUDA Latency Test\n# Send Buffer on HOST (H) and Receive "
                          "Buffer on DEVICE (D)\n8 2.00\n",
                          {"buffer_location"}),
            "host-to-device;");
}

TEST(ImportOsu, ColumnsAreFoundByTheirHeadings) {
  EXPECT_EQ(imported_keys(sample_log("osu-varied-window.txt"), {"ranks", "algbw_gbs"}), "8 24;");
  EXPECT_EQ(imported("# OSU MPI Barrier Latency Test v7.5\n# Avg Latency(us) Min Latency(us) Max "
                     "Latency(us) Iterations\n 3.00 2.00 4.00 100\n",
                     {.ranks = 4}),
            "barrier 4 0 3;");
  EXPECT_EQ(imported_keys("# OSU MPI Non-blocking Allreduce Latency Test v7.5\n# Size Overall(us) "
                          "Compute(us) Coll. Init(us) Pure Comm.(us) Overlap(%)\n"
                          "8 9.00 5.00 1.00 4.00 10.00\n",
                          {"collective", "algorithm", "time_us"}, {.ranks = 4}),
            "allreduce mpi-nonblocking 4;");
  const std::string rates =
      "# OSU MPI Multiple Bandwidth / Message Rate Test\n# [ pairs: 1 ]\n# Size MB/s Messages/s\n1 "
      "0.01 12500.00\n2 4.00 1000.00\n";
  EXPECT_EQ(imported_keys(rates, {"time_us"}), "80;0.5;");
  EXPECT_THAT(import_warnings(rates), ElementsAre(HasSubstr("log:5: the bandwidth disagrees")));
}

TEST(ImportOsu, NothingIsLeftOutInSilence) {
  const std::string pair = "# OSU MPI Latency Test\n# Size Latency (us)\n8 1.00\n";
  for (const auto& [rest, warning] : std::vector<std::pair<std::string, std::string>>{
           {"# Size Bandwidth (MB/s)\n16 900.00\n", "has no title"},
           {"# OSU MPI Init Test v7.5\nnprocs: 2, min: 1 ms\n", "has no rows"},
           {"# OSU MPI Barrier Latency Test\n# Avg Latency(us)\n3.00\n", "--ranks"},
           {"16 0.00\n", "has no time"},
           {"16\n", "cut short"},
           {"16 1,25\n", "damaged"}}) {
    EXPECT_EQ(imported(pair + rest), "pingpong 2 8 1;") << rest;
    EXPECT_THAT(import_warnings(pair + rest), ElementsAre(HasSubstr(warning))) << rest;
  }
  EXPECT_THAT(import_warnings("4 1.00\n" + pair), ElementsAre(HasSubstr("under no heading")));
}

TEST(ImportImb, SizesFollowTheVersion) {
  std::string log = sample_log("imb-reduce-scatter.txt");
  EXPECT_EQ(imported_keys(log, {"bytes", "busbw_gbs"}), "8388608 7.34;8388608 7.34;");
  EXPECT_EQ(imported_keys(log.replace(log.find("2021.7"), 6, "2018"), {"bytes"}),
            "1048576;1048576;");
  EXPECT_EQ(imported_keys(sample_log("imb-allgatherv.txt"), {"busbw_gbs"}), "1;");
  EXPECT_EQ(imported(sample_log("imb-map.txt")), "allreduce 32 1048576 3000;");
}

TEST(ImportImb, GroupsNonblockingTestsAndDefects) {
  const std::string log =
      "# Intel(R) MPI Benchmarks 2021.10, MPI-1 part\n# MPI_Datatype for reductions : MPI_DOUBLE\n"
      "# Benchmarking Multi-Allreduce\n# ( 2 groups of 4 processes each running simultaneous )\n# "
      "Group 0: 0 1 2 3\n"
      "Group #bytes #repetitions t_min[usec] t_max[usec] t_avg[usec] defects\n0 8 10 1.00 3.00 "
      "2.00 0.00\n1 8 10 1.00 4.00 2.00 0.50\n"
      "# Benchmarking Ibcast\n# #processes = 8\n#bytes #repetitions t_ovrl[usec] t_pure[usec] "
      "t_CPU[usec] overlap[%]\n8 10 9.00 5.00 4.00 0.00\n"
      "# Benchmarking Barrier\n# #processes = 8\n#repetitions t_min[usec] t_max[usec] "
      "t_avg[usec]\n1000 1.00 3.00 2.00\n";
  EXPECT_EQ(imported_keys(log, {"collective", "algorithm", "ranks", "concurrent_groups", "bytes",
                                "dtype", "time_us"}),
            "allreduce mpi 4 2 8 f64 3;allreduce mpi 4 2 8 f64 -;broadcast mpi-nonblocking 8 - 8 "
            "byte 5;barrier mpi 8 - 0 byte 3;");
}

TEST(ImportImb, APingPongIsCheckedAndMayShareANode) {
  const std::string log =
      "srun -N2 -n8 IMB-MPI1\n# Benchmarking PingPong\n# #processes = 2\n#bytes #repetitions "
      "t[usec] Mbytes/sec\n1000 10 2.00 900.00\n";
  EXPECT_EQ(imported_keys(log, {"nodes", "time_us"}), "- 2;");
  EXPECT_THAT(import_warnings(log),
              ElementsAre(HasSubstr("disagrees"), HasSubstr("may share a node")));
}

TEST(ImportPerftest, BandwidthInEachUnit) {
  const auto table = [](const char* title, const char* unit, const char* figures) {
    return fmt::format(
        "  {0} Test\n #bytes #iterations BW peak[{1}] BW average[{1}] MsgRate[Mpps]\n 1048576 5000 "
        "0.00 {2}\n",
        title, unit, figures);
  };
  const std::string log = table("RDMA_Write BW", "MB/sec", "10000.00 0.010000") +
                          table("Send BW", "MiB/sec", "10000.00 0.010000") +
                          "allocated GPU buffer address at 0x7f\n" +
                          table("RDMA_Read Bidirectional BW", "Gb/sec", "400.00 0.047684");
  EXPECT_EQ(imported_keys(log, {"collective", "algbw_gbs", "buffer_location"}),
            "write-bandwidth 10.486 -;bandwidth 10.486 -;read-bibandwidth 50 device;");
  EXPECT_THAT(import_warnings(log), IsEmpty());
}

TEST(ImportPerftest, Latency) {
  const std::string table =
      " #bytes #iterations t_min[usec] t_max[usec] t_typical[usec] t_avg[usec] t_stdev[usec] 99% "
      "percentile[usec] 99.9% percentile[usec]\n"
      " 8 1000 1.00 5.00 1.10 1.20 0.05 1.50 4.00\n";
  EXPECT_EQ(imported_keys("Send Latency Test\n" + table + "Atomic FETCH_AND_ADD Latency Test\n" +
                              table + "$ ib_write_lat localhost\n" + table +
                              "RDMA_Read Latency Test\n#bytes #iterations t_avg[usec] tps "
                              "average\n8 99 2.00 500000.00\n",
                          {"collective", "nodes", "time_us", "p99_us", "statistic"}),
            "pingpong - 1.1 1.5 median half round trip;atomic-latency - 1.1 1.5 median round trip;"
            "write-latency 1 1.1 1.5 median half round trip;read-latency - 2 - mean round trip;");
}

}  // namespace
}  // namespace gradex::test
