// MPI_Allreduce through gradex's kernels, for LD_PRELOAD. Whether a call is ours depends only on
// arguments that MPI requires to be the same on all ranks, or on what they have agreed.
#include <dlfcn.h>

#include <map>
#include <mutex>

#include "runtime/any_allreduce.hpp"
#include "runtime/mpi_handle.hpp"
#include "tally.hpp"

namespace gradex {
namespace {

/// Each takes up one of MPI's own, and half a MiB of /dev/shm a rank.
constexpr std::size_t most_communicators = 64;

/// What serves one of the program's communicators.
struct Takeover {
  explicit Takeover(std::shared_ptr<MpiHandle> handle)
      : world{std::move(handle), {.timeout = Seconds{0}}}, sums{world} {
    world.load_tuning("");
  }

  World world;
  AnyAllreduce sums;
};

std::optional<DataType> type_for(MPI_Datatype type) {
  if (type == MPI_FLOAT) return DataType::f32;
  if (type == MPI_DOUBLE) return DataType::f64;
  if (type == MPI_INT || type == MPI_INT32_T) return DataType::i32;
  return std::nullopt;
}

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

/// Hangs a Takeover on each communicator as an attribute, so that it goes when that is freed.
class Takeovers {
 public:
  /// Never destroyed, since MPI may be finalized after static objects are gone.
  static Takeovers& all() {
    static auto* const takeovers = new Takeovers;
    return *takeovers;
  }

  /// Collective the first time. Null for a communicator that is left to the library.
  Takeover* of(MPI_Comm communicator) {
    Takeover* takeover = nullptr;
    int found = 0;
    if (PMPI_Comm_get_attr(communicator, key_, static_cast<void*>(&takeover), &found) !=
        MPI_SUCCESS)
      return nullptr;
    if (found != 0) return takeover;
    takeover = take_over(communicator);
    check_mpi(PMPI_Comm_set_attr(communicator, key_, takeover));
    return takeover;
  }

 private:
  Takeovers() {
    check_mpi(PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, release, &key_, nullptr));
  }

  static int release(MPI_Comm /*communicator*/, int /*key*/, void* value, void* /*extra*/) {
    std::unique_ptr<Takeover> leaving;  // Outlives the lock, since freeing it calls MPI.
    const std::scoped_lock lock{all().mutex_};
    if (auto entry = all().owned_.extract(value)) leaving = std::move(entry.mapped());
    return MPI_SUCCESS;
  }

  bool is_full() {
    const std::scoped_lock lock{mutex_};
    return owned_.size() >= most_communicators;
  }

  Takeover* take_over(MPI_Comm communicator) {
    int between_groups = 0;
    int ranks = 0;
    check_mpi(PMPI_Comm_test_inter(communicator, &between_groups));
    check_mpi(PMPI_Comm_size(communicator, &ranks));
    if (between_groups != 0 || ranks == 1) return nullptr;
    std::array<int, 2> obstacles{
        is_full() ? 1 : 0, has_gpu_driver() && !is_switched_on("GRADEX_PMPI_HOST_BUFFERS") ? 1 : 0};
    check_mpi(PMPI_Allreduce(MPI_IN_PLACE, obstacles.data(), 2, MPI_INT, MPI_MAX, communicator));
    if (obstacles[1] != 0) Tally::all().warn_of_gpu();
    if (obstacles[0] != 0 || obstacles[1] != 0) return nullptr;
    // A duplicate would run the program's own attribute callbacks.
    MPI_Comm copy = MPI_COMM_NULL;
    check_mpi(PMPI_Comm_split(communicator, 0, 0, &copy));
    auto takeover = std::make_unique<Takeover>(std::make_shared<MpiHandle>(copy));
    const std::scoped_lock lock{mutex_};
    Takeover* const made = takeover.get();
    owned_[made] = std::move(takeover);
    return made;
  }

  int key_ = MPI_KEYVAL_INVALID;
  std::mutex mutex_;
  std::map<void*, std::unique_ptr<Takeover>> owned_;
};

/// Erroneous calls are left to the library, which reports them.
bool sum_with_kernels(const void* input, void* output, int count, MPI_Datatype mpi_type,
                      MPI_Op operation, MPI_Comm communicator) {
  const auto type = type_for(mpi_type);
  if (operation != MPI_SUM || !type || count <= 0 || communicator == MPI_COMM_NULL) return false;
  if (!input || !output || input == output || output == MPI_IN_PLACE) return false;
  Takeover* const takeover = Takeovers::all().of(communicator);
  if (!takeover) return false;
  Tally::all().log({count * size_of(*type), takeover->world.size()});
  return takeover->sums.run(input == MPI_IN_PLACE ? nullptr : static_cast<const std::byte*>(input),
                            static_cast<std::byte*>(output), *type, count);
}

}  // namespace
}  // namespace gradex

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): each library has its own.
extern "C" GRADEX_API int MPI_Allreduce(const void* input, void* output, int count,
                                        MPI_Datatype type, MPI_Op operation,
                                        MPI_Comm communicator) {
  try {
    const bool ours = gradex::sum_with_kernels(input, output, count, type, operation, communicator);
    gradex::Tally::all().count(ours);
    if (ours) return MPI_SUCCESS;
  } catch (const std::exception& error) {
    gradex::Tally::complain(error);
    PMPI_Comm_call_errhandler(communicator, MPI_ERR_OTHER);
    return MPI_ERR_OTHER;
  }
  return PMPI_Allreduce(input, output, count, type, operation, communicator);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

extern "C" GRADEX_API int MPI_Finalize() {
  gradex::Tally::all().conclude();
  return PMPI_Finalize();
}
