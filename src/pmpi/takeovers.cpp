#include "takeovers.hpp"

#include <dlfcn.h>

#include <algorithm>

#include "tally.hpp"

namespace gradex {
namespace {

/// Each takes up one of MPI's own, and half a MiB of /dev/shm a rank.
constexpr int most_communicators = 64;
/// Setting one up takes about as long as summing so much.
constexpr std::size_t work_of_a_takeover = 8 * MiB;

/// Such a program may pass buffers that the CPU cannot read.
bool has_gpu_driver() {
  const auto is_loaded = [](const char* name) {
    void* const library = dlopen(name, RTLD_LAZY | RTLD_NOLOAD);
    if (library) dlclose(library);
    return library != nullptr;
  };
  constexpr std::array drivers{"libcuda.so.1", "libhsa-runtime64.so.1", "libze_loader.so.1"};
  return std::any_of(drivers.begin(), drivers.end(), is_loaded);
}

}  // namespace

Takeover::Takeover(std::shared_ptr<MpiHandle> handle, bool eager)
    : world{std::move(handle), {.timeout = Seconds{0}}}, sums{world, eager} {
  world.load_tuning("");
}

Takeovers& Takeovers::all() {
  static auto* const takeovers = new Takeovers;
  return *takeovers;
}

Takeovers::Takeovers() : eager_{is_switched_on("GRADEX_PMPI_EAGER")} {
  check_mpi(PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, release, &key_, nullptr));
}

int Takeovers::release(MPI_Comm /*communicator*/, int /*key*/, void* value, void* /*extra*/) {
  std::unique_ptr<Entry> leaving;  // Outlives the lock, since freeing it calls MPI.
  const std::scoped_lock lock{all().mutex_};
  leaving = std::move(all().entries_.extract(value).mapped());
  if (leaving->takeover) --all().taken_over_;
  return MPI_SUCCESS;
}

Takeovers::Entry& Takeovers::entry_of(MPI_Comm communicator) {
  Entry* entry = nullptr;
  int found = 0;
  check_mpi(PMPI_Comm_get_attr(communicator, key_, static_cast<void*>(&entry), &found));
  if (found != 0) return *entry;
  auto made = std::make_unique<Entry>();
  entry = made.get();
  int between_groups = 0;
  check_mpi(PMPI_Comm_test_inter(communicator, &between_groups));
  check_mpi(PMPI_Comm_size(communicator, &entry->ranks));
  if (between_groups != 0 || entry->ranks == 1) *entry = {.decided = true};
  check_mpi(PMPI_Comm_set_attr(communicator, key_, entry));
  const std::scoped_lock lock{mutex_};
  entries_[entry] = std::move(made);
  return *entry;
}

const Takeovers::Entry& Takeovers::before_sum(MPI_Comm communicator, std::size_t bytes) {
  Entry& entry = entry_of(communicator);
  if (entry.decided) return entry;
  // The world lasts, and any other may be freed after a single sum.
  if (eager_ || communicator == MPI_COMM_WORLD || entry.work >= work_of_a_takeover) {
    entry.decided = true;
    entry.takeover = take_over(communicator);
    if (entry.takeover && communicator == MPI_COMM_WORLD)
      Tally::all().warn_if_untuned(entry.takeover->world);
  }
  entry.work += work_of_a_sum(bytes);
  return entry;
}

std::unique_ptr<Takeover> Takeovers::take_over(MPI_Comm communicator) {
  std::unique_lock lock{mutex_};
  const bool full = taken_over_ >= most_communicators;
  lock.unlock();
  const bool gpu = has_gpu_driver() && !is_switched_on("GRADEX_PMPI_HOST_BUFFERS");
  std::array<int, 2> obstacles{full ? 1 : 0, gpu ? 1 : 0};
  check_mpi(PMPI_Allreduce(MPI_IN_PLACE, obstacles.data(), 2, MPI_INT, MPI_MAX, communicator));
  if (obstacles[1] != 0) Tally::all().warn_of_gpu();
  if (obstacles[0] != 0 || obstacles[1] != 0) return nullptr;
  // A duplicate would run the program's own attribute callbacks.
  MPI_Comm copy = MPI_COMM_NULL;
  check_mpi(PMPI_Comm_split(communicator, 0, 0, &copy));
  auto takeover = std::make_unique<Takeover>(std::make_shared<MpiHandle>(copy), eager_);
  lock.lock();
  ++taken_over_;
  return takeover;
}

}  // namespace gradex
