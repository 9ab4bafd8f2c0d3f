// The files that sites have: Slurm's line syntax, Include and topology.yaml, and iblinkinfo.
#include <filesystem>
#include <map>

#include "support/checks.hpp"
#include "support/scratch_dir.hpp"
#include "topology/fabric/catalogue.hpp"
#include "topology/fabric/measures.hpp"
#include "topology/fabric/picture.hpp"

namespace gradex::test {
namespace {

using testing::Contains;
using Refusals = std::vector<std::pair<std::string, std::string>>;

topology::Fabric site_fixture(const std::string& name) {
  return topology::load_fabric(GRADEX_SOURCE_DIR "/tests/topology/fabric/files/" + name);
}

topology::Fabric site_text(std::string_view text, std::string_view settings = "") {
  return topology::import_fabric({"site", text}, settings);
}

void expect_refusals(const Refusals& cases) {
  for (const auto& bad : cases) {
    EXPECT_THAT(error_of([&] { site_text(bad.first); }), HasSubstr(bad.second));
  }
}

TEST(SlurmConf, JoinsContinuedLinesWithNoSpace) {
  const auto names = ElementsAre("gpu01", "gpu02", "gpu03", "gpu04", "s0");
  EXPECT_THAT(site_fixture("continued.conf").wiring().names, names);
  for (const char* text : {"SwitchName=s0\\\n Nodes=gpu[01-\\ # comment\n04]",
                           "Switch\\\nName=s0 \\\nNodes=gpu0\\\r\n1,gpu[02-04]\\",
                           "0: SwitchName=s0\\\n0:  Nodes=gpu\\\n0: [01-04]"}) {
    EXPECT_THAT(site_text(text).wiring().names, names) << text;
  }
  EXPECT_EQ(site_text("SwitchName=a Nodes=x\\\n\nSwitchName=b Switches=a").vertices(), 3);
  EXPECT_EQ(site_text("SwitchName=a\\#1 Nodes=x # comment \\\n").name(1), "a#1");
}

TEST(SlurmConf, KeepsSwitchesWithNothingBelowThem) {
  const topology::Fabric fabric = site_fixture("empty_leaf.conf");
  EXPECT_EQ(fabric.endpoints(), 4);
  EXPECT_THAT(fabric.wiring().warnings, Contains(HasSubstr(":2: switch s1 has nothing below")));
  const topology::Fabric apart = site_text("SwitchName=spare Nodes=\nSwitchName=a Nodes=n[1-4]");
  EXPECT_THAT(apart.wiring().warnings, Not(Contains(HasSubstr("assumed"))));
  EXPECT_EQ(topology::diameter_of(apart).links, 2);
  EXPECT_THAT(topology::fabric_svg(apart), HasSubstr("</svg>"));
}

TEST(SlurmConf, AssumesATopSwitchOverUnjoinedParts) {
  const topology::Fabric fabric = site_fixture("no_spine.conf,uplinks=2");
  EXPECT_EQ(fabric.endpoints(), 8);
  EXPECT_EQ(fabric.cables().size(), 12U);
  EXPECT_THAT(fabric.wiring().warnings, ElementsAre(HasSubstr("assumed_top, is assumed")));
  const topology::Fabric islands = site_text(
      "SwitchName=a Nodes=x\nSwitchName=b Nodes=y\nSwitchName=assumed_top Switches=a,b\n"
      "SwitchName=c Nodes=z");
  EXPECT_EQ(islands.ports(islands.find_vertex("assumed_top_")).size(), 2U);
  EXPECT_EQ(topology::diameter_of(islands).links, 5);
}

TEST(SlurmConf, IncludesFilesRelativeToTheIncludingOne) {
  const ScratchDir folder;
  std::filesystem::create_directory(folder.path("racks"));
  folder.write("racks/a.conf", "SwitchName=a Nodes=x\ninclude b.conf # nested\n");
  folder.write("racks/b.conf", "SwitchName=b Nodes=y");
  const std::string top =
      folder.write("top.conf", "Include racks/a.conf\nINCLUDE\t" + folder.write("empty", "") +
                                   "\nSwitchName=top Switches=a,b");
  EXPECT_THAT(topology::load_fabric(top).wiring().names, ElementsAre("x", "y", "a", "b", "top"));

  for (int i = 0; i < 20; ++i) {
    folder.write(fmt::format("racks/deep{}", i), fmt::format("Include deep{}", i + 1));
    folder.write(fmt::format("racks/wide{}", i),
                 i < 13 ? fmt::format("Include wide{0}\nInclude wide{0}", i + 1) : "");
  }
  for (const auto& [text, message] :
       Refusals{{"Include ../top.conf", "top.conf includes itself"},
                {"Include deep0", "limit of 16 levels"},
                {"Include wide0", "4096 files"},
                {"Include absent", "b.conf:1: cannot read"},
                {"Include /dev/null", "not a regular file"},
                {"Include *.conf", "no wildcards"},
                {"Include", "needs a path"},
                {"\nSwitchName=b Switches=c", "b.conf:2: switch c"}}) {
    folder.write("racks/b.conf", text);
    EXPECT_THAT(error_of([&] { topology::load_fabric(top); }), HasSubstr(message));
  }
}

constexpr std::string_view several_topologies = R"(
- topology: ethernet
  flat: true
- topology: nvlink
  cluster_default: true
  block:
    block_sizes: [2, 4]
    blocks:
      - {block: b0, nodes: &first "n[0-1]"}
      - {block: b1, nodes: "n[2-3]"}
      - {block: b2, nodes: "n[4-5]"}
      - block: b3
- topology: ib
  cluster_default: true
  tree:
    switches:
      - switch: leaf
        nodes: *first
- topology: loop
  ring: {rings: []}
)";

TEST(SlurmYaml, ReadsTheDefaultOrTheChosenTopology) {
  const topology::Fabric blocks = site_text(several_topologies);
  EXPECT_EQ(
      topology::fabric_svg(blocks),
      topology::fabric_svg(site_text("BlockName=b0 Nodes=n[0-1]\nBlockName=b1 Nodes=n[2-3]\n"
                                     "BlockName=b2 Nodes=n[4-5]\nBlockName=b3\nBlockSizes=2,4")));
  EXPECT_THAT(blocks.wiring().warnings,
              Contains(HasSubstr("nvlink is read, as the cluster's default")));
  const topology::Fabric tree = site_text(several_topologies, "topology=ib");
  EXPECT_THAT(tree.wiring().names, ElementsAre("n0", "n1", "leaf"));
  EXPECT_EQ(tree.spec(), "site,topology=ib");
  const topology::Fabric flat = site_text(several_topologies, "topology=ethernet");
  EXPECT_THAT(flat.wiring().names, ElementsAre("n0", "n1", "n2", "n3", "n4", "n5", "flat"));
  EXPECT_EQ(flat.cables().size(), 6U);
  EXPECT_THAT(error_of([] { site_text(several_topologies, "topology=loop"); }),
              HasSubstr("type ring, which is not read"));
  EXPECT_THAT(error_of([] { site_text(several_topologies, "topology=x"); }),
              HasSubstr("choose ethernet, nvlink, ib or loop"));
}

TEST(SlurmYaml, RefusesMistakesAndWhatIsPastItsLimits) {
  const std::string head = "- topology: t\n";
  const std::string tree = head + "  tree:\n    switches:\n    - switch: s\n      nodes: n1\n";
  std::string aliases = head + "- &a0 [x, x]\n";
  for (int i = 1; i < 30; ++i) aliases += fmt::format("- &a{0} [*a{1}, *a{1}]\n", i, i - 1);
  aliases.replace(aliases.find("[x") + 1, 1, std::string(4096, 'x'));
  expect_refusals({{head, "exactly one of"},
                   {tree + "  flat: true", "exactly one of"},
                   {head + "  flat: true", "fattree:leaves=1"},
                   {tree + "  cluster_default: maybe", "true or false"},
                   {tree + tree, "site:6: each topology needs a name"},
                   {tree + "---\n" + tree, "site:7: a second YAML document"},
                   {tree + "      child: x", "site:6: unknown key 'child'"},
                   {tree + "      nodes: n2", "site:6: 'nodes' is given twice"},
                   {tree + "    - switch: u\n      children: v", "site:6: switch v is never"},
                   {tree + "    - [", "not valid YAML"},
                   {"topology: t", "is a list"},
                   {head + std::string(100000, '['), "never closed"},
                   {head + "\tflat: true", "spaces instead of tabs"},
                   {aliases, "aliases written out"},
                   {head + "- &self [*self]", "32 levels"},
                   {head + "- " + std::string(3000, '[') + std::string(3000, ']'), "32 levels"},
                   {head + std::string(4 << 20, '#'), "limit of 4 MiB"}});
}

// The fixtures are the output of infiniband-diags 44 for one fabric, simulated by ibsim.
TEST(Iblinkinfo, GivesTheSameFabricAsIbnetdiscover) {
  const auto cables = [](const topology::Fabric& fabric) {
    std::vector<std::tuple<std::string, std::string, double>> all;
    for (const topology::Cable& cable : fabric.cables())
      all.emplace_back(fabric.name(cable.a), fabric.name(cable.b), cable.rate);
    return all;
  };
  const topology::Fabric expected = site_fixture("ibnetdiscover.txt");
  EXPECT_EQ(expected.cables().size(), 8U);
  for (const char* name : {"iblinkinfo.txt", "iblinkinfo-line.txt", "iblinkinfo-additional.txt"}) {
    const topology::Fabric fabric = site_fixture(name);
    EXPECT_EQ(cables(fabric), cables(expected)) << name;
    EXPECT_THAT(fabric.wiring().warnings,
                ElementsAre(HasSubstr("narrower or slower"), HasSubstr("not Active")));
  }
}

std::string switch_port(int port, std::string_view link, int far_lid, std::string_view far_name) {
  return fmt::format("1 {}[  ] ==( {} Active/  LinkUp)==> {} 1[  ] \"{}\" ( )\n", port, link,
                     far_lid, far_name);
}

TEST(Iblinkinfo, ARateIsTheWidthTimesTheLanesDataRate) {
  for (const auto& [link, gigabits] : std::map<std::string, double>{{"1X 2.5 Gbps", 2},
                                                                    {"4X 5.0 Gbps", 16},
                                                                    {"12X 10.0 Gbps", 96},
                                                                    {"4X 10.0 Gbps (FDR10)", 40},
                                                                    {"4X 14.0625 Gbps", 54.545},
                                                                    {"4X 25.78125 Gbps", 100},
                                                                    {"2X 53.125 Gbps", 100},
                                                                    {"4X 106.25 Gbps", 400},
                                                                    {"4X 212.5 Gbps", 800}}) {
    const topology::Fabric fabric =
        site_text("Switch: 0xa1 leaf:\n" + switch_port(1, link, 2, "n1 mlx5_0"));
    EXPECT_NEAR(fabric.cables()[0].rate * 8e-9, gigabits, 0.001) << link;
  }
  EXPECT_THAT(
      site_text("Switch: 0xa1 leaf:\n" + switch_port(1, "4X 7 Gbps", 2, "n1")).wiring().warnings,
      Contains(HasSubstr("no known speed")));
}

TEST(Iblinkinfo, ReadsSwitchesAloneAndRefusesWhatIsCutOrAmbiguous) {
  const std::string rate = "4X 53.125 Gbps";
  const std::string leaf = "Switch: 0xa1 MF0;leaf:MQM8700/U1:\n";
  const topology::Fabric fabric = site_text(
      leaf + switch_port(1, rate, 2, "n1 mlx5_0") + switch_port(2, rate, 3, "ConnectX6") +
      switch_port(3, rate, 4, "ConnectX6") + switch_port(41, rate, 5, "Maker Aggregation Node") +
      "1 4[  ] ==( 4X 53.125 Gbps Active/  LinkUp)==> \"Port not available\"");
  EXPECT_THAT(fabric.wiring().names, ElementsAre("n1", "H-lid3", "H-lid4", "leaf"));
  EXPECT_THAT(fabric.wiring().warnings,
              AllOf(Contains(HasSubstr("no lines for 4 devices")),
                    Contains(HasSubstr("site:6: some links are up but their far end"))));
  const std::string port = switch_port(1, rate, 0, "n1");
  expect_refusals(
      {{port, "site:1: a port comes before"},
       {leaf + port + port.substr(0, 20), "site:3: the line is incomplete"},
       {leaf + port + port.substr(0, port.size() - 7), "site:3: the line is incomplete"},
       {leaf + "< " + port, "without --diff"},
       {leaf + port + "Switch: 0xa2 MF0;leaf:MQM8700/U1:\n" + port, "iblinkinfo --line"}});
}

}  // namespace
}  // namespace gradex::test
