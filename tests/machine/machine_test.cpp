#include <filesystem>

#include "core/units.hpp"
#include "machine/memory.hpp"
#include "machine/topology.hpp"
#include "support/checks.hpp"
#include "support/scratch_dir.hpp"

namespace gradex::test {
namespace {

TEST(Affinity, TellsWhenRanksMustTakeTurns) {
  using Sets = std::vector<CpuList>;
  EXPECT_FALSE(must_take_turns(Sets{{0, 1}, {0, 1}}));
  EXPECT_FALSE(must_take_turns(Sets{{0, 1}, {0}}));
  EXPECT_TRUE(must_take_turns(Sets{{0, 1}, {0, 1}, {0, 1}}));
  EXPECT_TRUE(must_take_turns(Sets{{0}, {0}, {1, 2, 3}}));
}

TEST(Topology, SpreadsOverCoresBeforeThreads) {
  setenv("HWLOC_SYNTHETIC", "pack:2 core:2 pu:2", 1);
  const Topology topology = Topology::local();
  unsetenv("HWLOC_SYNTHETIC");
  const CpuList all{0, 1, 2, 3, 4, 5, 6, 7};
  EXPECT_THAT(topology.spread(all, 2), ElementsAre(0, 4));
  EXPECT_THAT(topology.spread(all, 4), ElementsAre(0, 2, 4, 6));
  EXPECT_THAT(topology.spread(all, 5), ElementsAre(0, 1, 2, 4, 6));
  EXPECT_THAT(topology.spread({3, 6}, 4), ElementsAre(3, 3, 6, 6));
}

TEST(Memory, HonoursAnEnclosingCgroup) {
  const ScratchDir root;
  std::filesystem::create_directories(root.path("proc/self"));
  std::filesystem::create_directories(root.path("sys/fs/cgroup/job/step"));
  root.write("proc/meminfo", "MemTotal: 9000000 kB\nMemAvailable:    8388608 kB\n");
  EXPECT_EQ(available_memory(root.path("")), 8 * GiB);

  root.write("proc/self/cgroup", "0::/job/step\n");
  root.write("sys/fs/cgroup/job/step/memory.max", "max\n");
  root.write("sys/fs/cgroup/job/memory.max", "5000\n");
  root.write("sys/fs/cgroup/job/memory.current", "3000\n");
  root.write("sys/fs/cgroup/job/memory.stat", "anon 2000\ninactive_file 1000\n");
  EXPECT_EQ(available_memory(root.path("")), 3000U);
}

}  // namespace
}  // namespace gradex::test
