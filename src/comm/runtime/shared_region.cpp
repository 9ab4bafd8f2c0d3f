#include "comm/runtime/shared_region.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <random>

#include "comm/runtime/capacity.hpp"
#include "core/errors.hpp"
#include "core/ranges.hpp"
#include "topology/host/host.hpp"

namespace gradex::comm {
namespace {

[[noreturn]] void refuse(std::string_view action, int error) {
  fail<Unsupported>("cannot {} shared memory in /dev/shm on {}: {}", action, topology::host_name(),
                    std::strerror(error));
}

/// An open POSIX shared-memory object, which is unlinked as early as possible.
class SharedFile {
 public:
  explicit SharedFile(std::string name) : name_{std::move(name)} {}
  SharedFile(const SharedFile&) = delete;
  SharedFile& operator=(const SharedFile&) = delete;
  ~SharedFile() {
    if (descriptor_ < 0) return;
    remove_name();
    close(descriptor_);
  }

  void open() {
    descriptor_ = shm_open(name_.c_str(), O_RDWR | O_CREAT, 0600);
    if (descriptor_ < 0) refuse("open", errno);
  }
  void remove_name() const { shm_unlink(name_.c_str()); }
  int descriptor() const { return descriptor_; }

 private:
  std::string name_;
  int descriptor_ = -1;
};

std::string unique_name(const World& world, int group) {
  std::array<std::uint32_t, 3> token{};
  if (world.rank() == 0) {
    std::random_device entropy;
    for (auto& word : token) word = entropy();
  }
  world.broadcast(std::span<std::uint32_t>{token});
  return fmt::format("/gradex-{:x}-{:x}-{:x}-{}", token[0], token[1], token[2], group);
}

}  // namespace

SharedRegion::SharedRegion(const World& world, const Groups& groups, std::size_t bytes_per_rank,
                           std::string_view what)
    : part_bytes_{bytes_per_rank} {
  // One page of padding keeps power-of-two parts from mapping to the same cache sets.
  const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  stride_ = round_up(bytes_per_rank, page) + page;
  require_shared_memory(world, stride_, what);

  SharedFile file{unique_name(world, groups.group_of(world.rank()))};
  world.collective_try([&] { file.open(); });
  // From here on, nothing is left in /dev/shm however the job ends.
  file.remove_name();

  // Each rank reserves its own part, which puts it on its own NUMA node and rules out SIGBUS.
  const int position = groups.position_of(world.rank());
  const std::size_t total = stride_ * groups.own_group(world.rank()).size();
  world.collective_try([&] {
    int error = EINTR;
    while (error == EINTR) {
      error = posix_fallocate(file.descriptor(), narrow<off_t>(position * stride_),
                              narrow<off_t>(stride_));
    }
    if (error != 0) refuse("reserve", error);
    void* base = mmap(nullptr, total, PROT_READ | PROT_WRITE, MAP_SHARED, file.descriptor(), 0);
    if (base == MAP_FAILED) refuse("map", errno);
    base_.reset(static_cast<std::byte*>(base), [total](std::byte* start) { munmap(start, total); });
    std::memset(part(position), 0, stride_);
  });
  // A node whose ranks see different /dev/shm mounts would wait for ever on separate files.
  world.collective_try([&] {
    if (lseek(file.descriptor(), 0, SEEK_END) != narrow<off_t>(total)) refuse("share", EXDEV);
  });
}

std::shared_ptr<std::byte> allocate_shared(World& world, std::size_t bytes) {
  const auto region = std::make_shared<SharedRegion>(world, world.nodes(), bytes, "shared buffers");
  world.register_buffer(region);
  return {region, region->part(world.nodes().position_of(world.rank()))};
}

void unshare_pages(std::span<std::byte> bytes) {
  const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  const std::size_t lead = reinterpret_cast<std::uintptr_t>(bytes.data()) % page;
  std::byte* const first = bytes.data() - lead;
  const std::size_t length = round_up(lead + bytes.size(), page);
  void* copy = mmap(nullptr, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (copy == MAP_FAILED || mremap(std::memcpy(copy, first, length), length, length,
                                   MREMAP_MAYMOVE | MREMAP_FIXED, first) == MAP_FAILED)
    fail<Error>("cannot take a shared buffer back from the other ranks: {}", std::strerror(errno));
}

}  // namespace gradex::comm
