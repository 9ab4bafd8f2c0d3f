#include <filesystem>

#include "core/units.hpp"
#include "support/checks.hpp"
#include "support/scratch_dir.hpp"
#include "topology/host/affinity.hpp"
#include "topology/host/memory.hpp"

namespace gradex::test {
namespace {

TEST(Affinity, TellsWhenRanksMustTakeTurns) {
  using Sets = std::vector<topology::CpuList>;
  EXPECT_FALSE(topology::is_oversubscribed(Sets{{0, 1}, {0, 1}}));
  EXPECT_FALSE(topology::is_oversubscribed(Sets{{0, 1}, {0}}));
  EXPECT_TRUE(topology::is_oversubscribed(Sets{{0, 1}, {0, 1}, {0, 1}}));
  EXPECT_TRUE(topology::is_oversubscribed(Sets{{0}, {0}, {1, 2, 3}}));
}

TEST(Memory, HonoursAnEnclosingCgroup) {
  const ScratchDir root;
  std::filesystem::create_directories(root.path("proc/self"));
  std::filesystem::create_directories(root.path("sys/fs/cgroup/job/step"));
  root.write("proc/meminfo", "MemTotal: 9000000 kB\nMemAvailable:    8388608 kB\n");
  EXPECT_EQ(topology::available_memory(root.path("")), 8 * GiB);

  root.write("proc/self/cgroup", "0::/job/step\n");
  root.write("sys/fs/cgroup/job/step/memory.max", "max\n");
  root.write("sys/fs/cgroup/job/memory.max", "5000\n");
  root.write("sys/fs/cgroup/job/memory.current", "3000\n");
  root.write("sys/fs/cgroup/job/memory.stat", "anon 2000\ninactive_file 1000\n");
  EXPECT_EQ(topology::available_memory(root.path("")), 3000U);
}

}  // namespace
}  // namespace gradex::test
