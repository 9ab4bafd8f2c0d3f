#include <filesystem>
#include <numeric>
#include <set>

#include "core/random.hpp"
#include "support/checks.hpp"
#include "support/property.hpp"
#include "support/scratch_dir.hpp"
#include "topology/host/cpu_assignment.hpp"
#include "topology/placement/launcher_files.hpp"

namespace gradex::test {
namespace {

topology::Cluster cluster_of(const std::string& machine, std::vector<std::string> hosts = {"a"}) {
  const topology::Topology topology = topology::Topology::from_description(machine);
  return {topology, topology.cpus(), std::move(hosts)};
}

topology::PlacementPlan plan_for(const std::string& spec, const topology::Cluster& cluster,
                                 topology::MappingChoice choice = {}) {
  const topology::Fabric fabric = topology::load_fabric(spec);
  return topology::plan_placement(cluster, static_cast<int>(fabric.usable_endpoints().size()),
                                  &fabric, choice);
}

std::string fit_of(const topology::PlacementPlan& plan) {
  std::vector<topology::RankLocation> locations;
  for (const topology::PlannedRank& rank : plan.ranks) locations.push_back(rank.location);
  return topology::describe_fit(topology::locality_of(locations), Groups{plan.arrangement->unit},
                                plan.arrangement->unit_noun);
}

constexpr const char* hx2mesh = "hxmesh:board=2x2,grid=2x2";

TEST(Seating, TakesCoresBeforeThreads) {
  const topology::Cluster machine = cluster_of("package:2 core:2 pu:2");
  const auto assigned = [&](int ranks, const topology::CpuList& allowed) {
    std::vector<int> labels(ranks);
    std::iota(labels.begin(), labels.end(), 0);
    return topology::assign_cpus(machine.topology, allowed, labels);
  };
  EXPECT_THAT(assigned(2, machine.allowed), ElementsAre(0, 4));
  EXPECT_THAT(assigned(4, machine.allowed), ElementsAre(0, 2, 4, 6));
  EXPECT_THAT(assigned(5, machine.allowed), ElementsAre(0, 1, 2, 4, 6));
  EXPECT_THAT(assigned(4, {3, 6}), ElementsAre(3, 3, 6, 6));
}

TEST(Seating, StaysInsideTheAllowedCpusAndSharesThemLast) {
  const topology::Cluster machine = cluster_of("package:2 l3:3 core:3 pu:2");
  check_property([&] {
    topology::CpuList allowed;
    for (const int cpu : machine.allowed) {
      if (draw(0, 3) > 0) allowed.push_back(cpu);
    }
    std::vector<int> labels(draw(1, 80));
    const int cpu_group = draw(1, 6);
    for (int i = 0; i < std::ssize(labels); ++i) labels[i] = i / cpu_group;
    const std::vector<int> assigned = topology::assign_cpus(machine.topology, allowed, labels);
    const std::set<int> used{assigned.begin(), assigned.end()};
    RC_ASSERT(assigned.size() == labels.size());
    RC_ASSERT(std::includes(allowed.begin(), allowed.end(), used.begin(), used.end()));
    RC_ASSERT(labels.size() > allowed.size() || used.size() == labels.size());
  });
}

TEST(Mapping, AwarePutsEachUnitOnTheSmallestDomainThatHoldsIt) {
  EXPECT_EQ(fit_of(plan_for(hx2mesh, cluster_of("package:2 l3:4 core:6 pu:1"))),
            "Each board lies within one L3 cache.");
  EXPECT_EQ(fit_of(plan_for(hx2mesh, cluster_of("package:2 l3:4 core:3 pu:1"))),
            "Each board lies within one package.");
  EXPECT_EQ(fit_of(plan_for("torus:4x4", cluster_of("numa:4 core:4"))),
            "Each tile lies within one NUMA node.");
  EXPECT_EQ(fit_of(plan_for("fattree:leaves=3,hosts=4", cluster_of("core:8 pu:1", {"a", "b"}))),
            "Each leaf lies within one host.");
}

TEST(Mapping, TilesAreSquareAndNest) {
  const auto plan = plan_for("torus:4x8", cluster_of("package:2 l3:4 core:4 pu:1"));
  const std::vector<int>& endpoints = plan.arrangement->endpoint;
  EXPECT_THAT(std::vector(endpoints.begin(), endpoints.begin() + 16),
              ElementsAre(0, 1, 8, 9, 2, 3, 10, 11, 16, 17, 24, 25, 18, 19, 26, 27));
}

TEST(Mapping, ContrastsKeepTheSeatsAndSplitTheBoards) {
  const topology::Cluster machine = cluster_of("package:4 core:4 pu:1");
  const auto linear = plan_for(hx2mesh, machine, {topology::Mapping::linear});
  EXPECT_EQ(linear.cpu_map, plan_for(hx2mesh, machine).cpu_map);
  EXPECT_EQ(fit_of(linear), "Each board lies within one host.");
  EXPECT_THAT(plan_for("torus:3x3", machine, {topology::Mapping::snake}).arrangement->endpoint,
              ElementsAre(0, 1, 2, 5, 4, 3, 6, 7, 8));

  const auto random = [&](std::uint64_t seed) {
    return plan_for(hx2mesh, machine, {topology::Mapping::random, seed}).arrangement->endpoint;
  };
  EXPECT_EQ(random(1), random(1));
  EXPECT_NE(random(1), random(2));
  EXPECT_THAT(random(1), testing::UnorderedElementsAreArray(linear.arrangement->endpoint));
}

TEST(Mapping, StepsAroundFailedBoards) {
  const auto plan = plan_for(std::string{hx2mesh} + ",fail-board=0", cluster_of("core:2 pu:1"));
  EXPECT_THAT(plan.arrangement->endpoint, ElementsAre(2, 3, 6, 7, 8, 9, 12, 13, 10, 11, 14, 15));
  EXPECT_FALSE(plan.arrangement->hints.grid.has_value());
  EXPECT_TRUE(plan.oversubscribed);
}

TEST(Mapping, FollowsHostsThatAreTheFabricsOwn) {
  const ScratchDir folder;
  const topology::Fabric fabric = topology::load_fabric(folder.write(
      "topology.conf",
      "SwitchName=a Nodes=n[1,3]\nSwitchName=b Nodes=n[2,4]\nSwitchName=top Switches=a,b\n"));
  const std::vector<std::string> hosts{"n1.site", "N2", "n3"};
  const topology::Arrangement arrangement = topology::arrange(fabric, {}, hosts, {});
  EXPECT_TRUE(arrangement.on_real_endpoints);
  EXPECT_THAT(arrangement.process, ElementsAre(0, 2, 1));
  EXPECT_EQ(arrangement.hints.groups->largest(), 2);
}

TEST(LauncherFiles, UseLogicalCoresForOpenMpiAndOsNumbersForSlurm) {
  const auto plan = topology::plan_placement(cluster_of("core:2 pu:2(indexes=0,2,1,3)", {"a", "b"}),
                                             7, nullptr, {});
  EXPECT_TRUE(
      topology::rankfile(plan).starts_with("rank 0=a slot=0\nrank 1=a slot=0\nrank 2=a slot=1\n"));
  EXPECT_EQ(topology::slurm_hostfile(plan), "a\na\na\na\nb\nb\nb\n");
  EXPECT_EQ(topology::slurm_cpu_map(plan), "map_cpu:0,2,1,3\n");
}

std::string xml_of_version(const std::string& version) {
  const auto sets = [](const std::string& cpus) {
    return " cpuset=\"" + cpus + "\" complete_cpuset=\"" + cpus +
           R"(" nodeset="0x1" complete_nodeset="0x1")";
  };
  return "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<topology version=\"" + version + "\">\n" +
         R"(<object type="Machine" os_index="0")" + sets("0xa0") +
         R"( allowed_cpuset="0xa0" allowed_nodeset="0x1">)" + "\n" +
         "<info name=\"HostName\" value=\"far\"/>\n" + R"(<object type="NUMANode" os_index="0")" +
         sets("0xa0") + "/>\n" + R"(<object type="PU" os_index="5")" + sets("0x20") + "/>\n" +
         R"(<object type="PU" os_index="7")" + sets("0x80") + "/>\n</object>\n</topology>\n";
}

TEST(HwlocXml, VersionThreeLoadsAndNeverFallsBackOnThisMachine) {
  const ScratchDir folder;
  for (const std::string& text :
       {xml_of_version("2.0"), "\xef\xbb\xbf$ lstopo -.xml\r\n" + xml_of_version("3.0")}) {
    const topology::Topology topology =
        topology::Topology::from_description(folder.write("far.xml", text));
    EXPECT_THAT(topology.cpus(), ElementsAre(5, 7));
    EXPECT_EQ(topology.recorded_host_name(), "far");
  }
  const auto refusal = [&](const std::string& text) {
    return error_of([&] { topology::Topology::from_description(folder.write("bad.xml", text)); });
  };
  EXPECT_THAT(refusal(xml_of_version("4.0")), HasSubstr("versions 1 to 3"));
  EXPECT_THAT(refusal(xml_of_version("2.0").substr(0, 300)), HasSubstr("cut off"));
  EXPECT_THAT(refusal("<topology version=\"2.0\"></topology>"), HasSubstr("cannot load"));
  EXPECT_THAT(refusal(""), HasSubstr("neither"));
  EXPECT_THAT(refusal("package:999 core:999"), HasSubstr("limit of 16384 CPUs"));
}

TEST(HwlocXml, DamagedFilesLoadOrAreRefused) {
  const ScratchDir folder;
  Random random{1};
  int refused = 0;
  for (int trial = 0; trial < 150; ++trial) {
    std::string text =
        trial % 3 == 0 ? "package:2 l3:2(size=8MB) core:2 pu:2" : xml_of_version("3.0");
    text[random.below(text.size())] = "0179afx:\"/<> ("[random.below(14)];
    try {
      EXPECT_EQ(topology::plan_placement(cluster_of(folder.write("damaged", text)), 4, nullptr, {})
                    .ranks.size(),
                4U);
    } catch (const InputError&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, 20);
}

TEST(HwlocXml, RealMachinesLoad) {
  const std::string folder = GRADEX_SOURCE_DIR "/../shared/samples/hwloc/";
  if (!std::filesystem::exists(folder))
    GTEST_SKIP() << "the sample files are not beside the checkout";
  const std::vector<std::pair<std::string, std::size_t>> cores{
      {"v1-plafrim-sirocco-gpu-ib.xml", 1},
      {"v2-lassen-power9-4gpu.xml", 40},
      {"v2-offline-cpus.xml", 6},
      {"v2-tioga-epyc-8gpu-slingshot.xml", 64},
      {"v3-raptorlake-hybrid.xml", 14}};
  for (const auto& [name, count] : cores) {
    const topology::Cluster machine = cluster_of(folder + name);
    EXPECT_EQ(machine.topology.domains(topology::Level::core, machine.allowed).size(), count)
        << name;
  }
  EXPECT_EQ(topology::Topology::from_description(folder + cores[0].first).unavailable_cpus(), 23);
  EXPECT_EQ(fit_of(plan_for(hx2mesh, cluster_of(folder + cores[3].first))),
            "Each board lies within one L3 cache.");
}

}  // namespace
}  // namespace gradex::test
