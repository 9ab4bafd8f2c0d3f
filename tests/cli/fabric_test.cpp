#include <filesystem>

#include "support/checks.hpp"
#include "support/program.hpp"

namespace gradex::test {
namespace {

Json only_record(const std::string& arguments, std::string_view type) {
  const Outcome outcome = gradex("fabric --format json " + arguments);
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  return records_of(outcome.out, type).at(0);
}

TEST(FabricCommand, DescribesAFabricForPeople) {
  const Outcome outcome = gradex("fabric hxmesh:board=2x2,grid=16x16,planes=4");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.out, AllOf(HasSubstr("5,411,840 (example prices)"), HasSubstr("256 boards"),
                                 HasSubstr("25% of injection (upper bound)")));
  EXPECT_LE(widest_line(outcome.out + gradex("fabric --help").out), 100U);
}

TEST(FabricCommand, WritesRecordsAndCsv) {
  const std::string lines = gradex("fabric torus:4x4,planes=2 --format json").out;
  EXPECT_THAT(lines,
              AllOf(testing::StartsWith(R"({"record":"run")"), HasSubstr(R"("endpoints":16,)"),
                    HasSubstr(R"("switches":0,"cables":64,)"), HasSubstr(R"("diameter":4,)"),
                    HasSubstr(R"("cost":38592)"),
                    testing::EndsWith("{\"record\":\"end\",\"status\":\"complete\"}\n")));
  EXPECT_THAT(gradex("fabric torus:4x4 --format csv").out,
              AllOf(testing::StartsWith("fabric,endpoints,"), HasSubstr("\ntorus:4x4,16,")));
}

TEST(FabricCommand, UsesTheUsersPrices) {
  const ScratchDir dir;
  const auto prices = dir.write("quote.toml", "currency = 'EUR'\r\noptical = 100.25\r\n");
  EXPECT_THAT(gradex("fabric torus:5x5 --prices " + prices).out,
              AllOf(HasSubstr("5,012.50 EUR"), Not(HasSubstr("example"))));
}

TEST(FabricCommand, FailureFlagsEnterTheSpecAndRoutesGoRound) {
  const std::string arguments = "torus:4x4 --fail-link e0-e1 --fail-node e9,e10 --route e0,e1";
  EXPECT_EQ(only_record(arguments, "fabric").at("fabric").get<std::string>(),
            "torus:4x4,fail-link=e0-e1,fail-node=e9,fail-node=e10");
  EXPECT_EQ(only_record(arguments, "route").at("hops").get<int>(), 3);
}

TEST(FabricCommand, AllocatesJobs) {
  const std::string mesh = "hxmesh:board=2x2,grid=4x4 --fail-board 1x1 ";
  EXPECT_EQ(only_record(mesh + "--jobs 3x3", "job").at("columns").dump(), "[0,2,3]");
  EXPECT_DOUBLE_EQ(
      only_record(mesh + "--jobs 3x3,4x4", "allocation").at("utilization").get<double>(), 0.6);
  EXPECT_GT(only_record(mesh + "--job-mixes 5", "job_mixes").at("min_utilization").get<double>(),
            0.5);
}

TEST(FabricCommand, NamesStayTextInThePicture) {
  const ScratchDir dir;
  const auto conf = dir.write("a,b.conf", "SwitchName=<script> Nodes=a&b,c\n");
  const std::string command = "fabric " + conf + ",bw=1Gb/s --svg " + dir.path("out.svg");
  ASSERT_EQ(gradex(command).status, 0);
  EXPECT_THAT(contents_of(dir.path("out.svg")),
              AllOf(HasSubstr(">&#60;script&#62;</text>"), HasSubstr(">a&#38;b</text>"),
                    Not(HasSubstr("<script"))));
  EXPECT_THAT(gradex(command).err, HasSubstr("--force"));
}

TEST(FabricCommand, PicturesOfLargeFabricsStaySmall) {
  const ScratchDir dir;
  for (const std::string spec : {"fattree:endpoints=16384", "hxmesh:board=2x2,grid=64x64",
                                 "dragonfly:groups=64,routers=32,hosts=8,global=8"}) {
    ASSERT_EQ(gradex("fabric " + spec + " --force --svg " + dir.path("out.svg")).status, 0);
    const std::string picture = contents_of(dir.path("out.svg"));
    EXPECT_LT(picture.size(), 2'000'000U);
    EXPECT_EQ(occurrences(picture, "left out at this size"), 1U);
  }
}

TEST(FabricCommand, BadInputExitsWithTwoAndLeavesNoFile) {
  const ScratchDir dir;
  const auto conf = dir.write("topology.conf", "\nSwitchName=a Nodes=n[1-999999999]\n");
  for (const auto& [arguments, message] : std::vector<std::pair<std::string, std::string>>{
           {"", "name a fabric"},
           {conf, "topology.conf:2: host list"},
           {"torus:4x4 bw=1Gb/s", "unexpected argument"},
           {"torus:4x4 --prices missing.toml", "cannot read 'missing.toml'"},
           {"torus:4x4 --jobs 2x2", "--jobs: jobs are allocated only on a HammingMesh"},
           {"hxmesh:board=2x2,grid=2x2 --jobs 2x2x2", "--jobs: '2x2x2' is not a job"},
           {"torus:4x4 --route e0", "--route: 'e0' is not two endpoints"}}) {
    const Outcome outcome = gradex("fabric " + arguments + " --output " + dir.path("out.jsonl"));
    EXPECT_EQ(outcome.status, 2) << arguments;
    EXPECT_THAT(outcome.err, HasSubstr(message));
    EXPECT_FALSE(std::filesystem::exists(dir.path("out.jsonl")));
  }
}

}  // namespace
}  // namespace gradex::test
