#include "preload.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <numeric>

#include "comm/runtime/mpi_handle.hpp"

namespace gradex::comm {
namespace {

/// Taking a communicator over takes about as long as summing so much.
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

/// The types of C and Fortran that gradex has kernels for.
std::vector<std::pair<MPI_Datatype, DataType>> summable_types() {
  using enum DataType;
  std::vector<std::pair<MPI_Datatype, DataType>> types {
    {MPI_DOUBLE, f64}, {MPI_FLOAT, f32}, {MPI_INT, i32}, {MPI_INT32_T, i32},
        {MPI_DOUBLE_PRECISION, f64}, {MPI_REAL, f32}, {MPI_INTEGER, i32},
// Open MPI defines these only if it was built with Fortran.
#if defined(MPI_REAL4) && defined(MPI_REAL8) && defined(MPI_INTEGER4)
        {MPI_REAL8, f64}, {MPI_REAL4, f32}, {MPI_INTEGER4, i32},
#endif
  };
  // Fortran's default kinds depend on how the library was compiled.
  std::erase_if(types, [](const auto& entry) {
    int bytes = 0;
    if (entry.first != MPI_DATATYPE_NULL) check_mpi(MPI_Type_size(entry.first, &bytes));
    return static_cast<std::size_t>(bytes) != size_of(entry.second);
  });
  return types;
}

/// Explains a long wait, which is all that shows of a rank without gradex on another node.
std::shared_ptr<MpiHandle> duplicate_world(int rank) {
  MPI_Comm copy = MPI_COMM_NULL;
  MPI_Request request = MPI_REQUEST_NULL;
  check_mpi(MPI_Comm_idup(MPI_COMM_WORLD, &copy, &request));
  try {
    finish(Waiter{Waiting::yield, Seconds{30}, rank, [] {}}, request);
  } catch (const Timeout& timeout) {
    say(fmt::format(
        "warning: {} in MPI_Init, and goes on waiting; is LD_PRELOAD set for all ranks?",
        timeout.what()));
    check_mpi(MPI_Wait(&request, MPI_STATUS_IGNORE));
  }
  return std::make_shared<MpiHandle>(copy);
}

/// Each member's rank in MPI_COMM_WORLD, or MPI_UNDEFINED for one from another job.
std::vector<int> world_ranks_of(MPI_Comm communicator, int size, MPI_Group world) {
  std::vector<int> ranks(size);
  std::iota(ranks.begin(), ranks.end(), 0);
  if (communicator == MPI_COMM_WORLD) return ranks;
  MPI_Group members = MPI_GROUP_NULL;
  check_mpi(MPI_Comm_group(communicator, &members));
  std::vector<int> in_world(size);
  check_mpi(MPI_Group_translate_ranks(members, size, ranks.data(), world, in_world.data()));
  MPI_Group_free(&members);
  return in_world;
}

}  // namespace

int Preload::start(LaunchCheck& launch, bool behind_wrapper) {
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  static auto* const preload = new Preload{rank == 0};
  try {
    // The only rank of a world has nobody to sum with but other jobs.
    if (const auto doubt = ranks > 1 ? launch.doubt(ranks) : std::nullopt) {
      preload->stats_.warn(*doubt + ", so all sums stay with the library");
    } else if (ranks > 1) {
      preload->world_ = std::make_unique<World>(duplicate_world(rank),
                                                CommunicatorOptions{.timeout = Seconds{0}});
      preload->join_world(behind_wrapper);
    }
    launch.withdraw();
    int key = MPI_KEYVAL_INVALID;
    check_mpi(MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_finalize, &key, preload));
    check_mpi(MPI_Comm_set_attr(MPI_COMM_SELF, key, nullptr));
    check_mpi(MPI_Comm_free_keyval(&key));
  } catch (const std::exception& error) {
    return preload->report(error, MPI_COMM_WORLD);
  }
  running_.store(preload, std::memory_order_release);
  return MPI_SUCCESS;
}

void Preload::join_world(bool behind_wrapper) {
  // A setting that any rank has counts for all, or they would treat a sum differently.
  std::array<double, 2> settings{is_switched_on("GRADEX_PMPI_EAGER") ? 1.0 : 0.0,
                                 behind_wrapper ? 1.0 : 0.0};
  world_->max_over_ranks(settings);
  eager_ = settings[0] > 0;
  behind_wrapper_ = settings[1] > 0;
  world_->load_tuning("");
  types_ = summable_types();
  check_mpi(MPI_Comm_group(MPI_COMM_WORLD, &world_group_));
  // The first range of tags is the private communicator's own.
  tags_per_slot_ = highest_tag() / (most_communicators + 1);
  check_mpi(MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_free, &key_, this));
}

int Preload::on_finalize(MPI_Comm /*self*/, int /*key*/, void* /*value*/, void* preload) {
  Preload& self = *static_cast<Preload*>(preload);
  running_ = nullptr;
  try {
    self.stats_.conclude();
    if (!self.world_) return MPI_SUCCESS;
    // A session may outlive this call. No rank goes on to sum without gradex until all have come.
    MPI_Request request = MPI_REQUEST_NULL;
    check_mpi(MPI_Ibarrier(self.world_->handle().get(), &request));
    finish(Waiter{Waiting::sleep, Seconds{0}, self.world_->rank(), [] {}}, request);
    self.world_.reset();
    MPI_Group_free(&self.world_group_);
  } catch (const std::exception& error) {
    self.stats_.complain(error);
  }
  return MPI_SUCCESS;
}

int Preload::on_free(MPI_Comm /*communicator*/, int /*key*/, void* state, void* preload) {
  Preload& self = *static_cast<Preload*>(preload);
  self.release_slot(*static_cast<CommState*>(state));
  const std::scoped_lock lock{self.mutex_};
  self.states_.erase(state);
  return MPI_SUCCESS;
}

int Preload::report(const std::exception& error, MPI_Comm communicator) const {
  stats_.complain(error);
  MPI_Comm_call_errhandler(communicator, MPI_ERR_OTHER);
  return MPI_ERR_OTHER;
}

std::optional<int> Preload::try_sum(const AllreduceCall& call) {
  try {
    const bool ours = sum(call);
    stats_.count(ours);
    return ours ? std::optional{MPI_SUCCESS} : std::nullopt;
  } catch (const std::exception& error) {
    return report(error, call.communicator);
  }
}

bool Preload::sum(const AllreduceCall& call) {
  const auto& [input, output, count, mpi_type, operation, communicator] = call;
  const auto known = std::find_if(types_.begin(), types_.end(),
                                  [&](const auto& entry) { return entry.first == call.type; });
  if (operation != MPI_SUM || known == types_.end() || count <= 0) return false;
  // Erroneous calls are left to the library, which reports them.
  if (communicator == MPI_COMM_NULL || !input || !output || input == output ||
      output == MPI_IN_PLACE)
    return false;

  const std::size_t bytes = count * size_of(known->second);
  CommState& state = state_of(communicator);
  if (state.ranks == 0) return false;
  stats_.log({bytes, state.ranks});
  if (!state.decided) {
    // The world lasts, and any other communicator may be freed after a single sum.
    state.decided = eager_ || communicator == MPI_COMM_WORLD || state.work >= work_of_a_takeover;
    state.work += allreduce_cost(bytes);
    if (state.decided) take_over(communicator, state);
  }
  return state.sums &&
         state.sums->run(input == MPI_IN_PLACE ? nullptr : static_cast<const std::byte*>(input),
                         static_cast<std::byte*>(output), known->second, count);
}

Preload::CommState& Preload::state_of(MPI_Comm communicator) {
  CommState* state = nullptr;
  int found = 0;
  check_mpi(MPI_Comm_get_attr(communicator, key_, static_cast<void*>(&state), &found));
  if (found != 0) return *state;
  auto made = std::make_unique<CommState>();
  state = made.get();
  int between_groups = 0;
  int size = 0;
  check_mpi(MPI_Comm_test_inter(communicator, &between_groups));
  check_mpi(MPI_Comm_size(communicator, &size));
  if (between_groups == 0 && size > 1) state->ranks = size;
  check_mpi(MPI_Comm_set_attr(communicator, key_, state));
  const std::scoped_lock lock{mutex_};
  states_[state] = std::move(made);
  return *state;
}

void Preload::take_over(MPI_Comm communicator, CommState& state) {
  Subset subset{.ranks = world_ranks_of(communicator, state.ranks, world_group_),
                .tags = tags_per_slot_};
  if (std::count(subset.ranks.begin(), subset.ranks.end(), MPI_UNDEFINED) > 0) return;
  check_mpi(MPI_Comm_rank(communicator, &subset.own));

  // Each rank's first tag, or 0 if it has no free slot, and then whether any has a GPU driver.
  state.slot = claim_slot();
  std::vector<int>& told = subset.first_tags;
  told.resize(state.ranks + 1);
  if (state.slot) told[subset.own] = (*state.slot + 1) * tags_per_slot_;
  told.back() = has_gpu_driver() && !is_switched_on("GRADEX_PMPI_HOST_BUFFERS") ? 1 : 0;
  check_mpi(
      MPI_Allreduce(MPI_IN_PLACE, told.data(), state.ranks + 1, MPI_INT, MPI_MAX, communicator));
  const bool gpu = told.back() != 0;
  told.pop_back();
  if (gpu) stats_.warn_of_gpu();
  if (gpu || std::count(told.begin(), told.end(), 0) > 0) return release_slot(state);

  state.world = std::make_unique<World>(*world_, subset);
  state.sums = std::make_unique<AnyAllreduce>(*state.world, eager_);
  if (communicator == MPI_COMM_WORLD) stats_.warn_if_untuned(*state.world);
}

std::optional<int> Preload::claim_slot() {
  const std::scoped_lock lock{mutex_};
  for (int slot = 0; slot < most_communicators; ++slot) {
    if (used_slots_[slot]) continue;
    used_slots_.set(slot);
    return slot;
  }
  return std::nullopt;
}

// A rank has received all of a sum's messages when it leaves the sum, so none can reach the next
// user of its tags.
void Preload::release_slot(CommState& state) {
  const std::scoped_lock lock{mutex_};
  if (state.slot) used_slots_.reset(*state.slot);
  state.slot.reset();
}

}  // namespace gradex::comm
