// Takes over a program's MPI_Allreduce in such a way that a conforming program cannot tell.
//
// One private communicator. Creating a communicator inside a sum can deadlock with one that the
// program is creating, by MPI_Comm_idup or in another thread. So gradex creates only one, a
// duplicate of MPI_COMM_WORLD, inside MPI_Init, before the program can have anything pending. All
// of gradex's messages travel on it, where no receive or probe of the program can match them.
//
// Taking over a communicator. Its ranks become a Subset of the private communicator. Each picks one
// of its free slots, which is a range of tags, and they tell each other in one blocking allreduce
// on the program's communicator. That is the very kind of call that the program has just made on
// all of them, so it is safe wherever the program's call is. Because each rank picks the tags that
// it receives on, threads can take over different communicators at once without agreeing.
//
// The same decision on all ranks. Whether a sum is gradex's depends only on the arguments that MPI
// requires to be the same everywhere, on the earlier sums of the communicator, and on what its
// ranks have agreed. A communicator with a process from another MPI_COMM_WORLD is left to the
// library, since a spawned or connected job may not have gradex; every member sees that in the
// group, without a message. A program that only has sessions never calls MPI_Init, so nothing is
// set up and every call passes through. launch_check.hpp covers a world that is partly preloaded.
//
// Progress. While it waits on shared memory, gradex probes the private communicator, which makes
// the library advance the program's own pending operations.
//
// Profilers. The build renames gradex's own calls of MPI to their PMPI_ names, so a profiler sees
// none of them. The end is noticed by the first attribute of MPI_COMM_SELF, which MPI_Finalize
// deletes after the program's own attributes, whose callbacks may still sum.
#pragma once

#include <mpi.h>

#include <atomic>
#include <bitset>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "call_stats.hpp"
#include "comm/runtime/any_allreduce.hpp"
#include "launch_check.hpp"

namespace gradex::comm {

struct AllreduceCall {
  const void* input;
  void* output;
  MPI_Count count;
  MPI_Datatype type;
  MPI_Op operation;
  MPI_Comm communicator;
};

/// The preloaded library's state in one process. It is never destroyed, since MPI may be finalized
/// after static objects are gone.
class Preload {
 public:
  /// Collective over MPI_COMM_WORLD, at the end of MPI_Init. `behind_wrapper` says that another
  /// MPI_Allreduce comes before ours in this process. Returns an MPI status.
  static int start(LaunchCheck& launch, bool behind_wrapper);

  /// Null before MPI_Init and after MPI_Finalize.
  static Preload* running() { return running_.load(std::memory_order_acquire); }

  /// Collective. Returns an MPI status, or nothing if the MPI library should do this call.
  std::optional<int> try_sum(const AllreduceCall& call);

  /// Whether any rank has another MPI_Allreduce before ours.
  bool behind_wrapper() const { return behind_wrapper_; }

 private:
  /// Each takes half a MiB of /dev/shm a rank.
  static constexpr int most_communicators = 64;

  /// What is known of one of the program's communicators. It is an attribute of that communicator,
  /// so it goes when that is freed.
  struct CommState {
    int ranks = 0;  ///< 0 for an intercommunicator or a single rank, which are never ours.
    std::size_t work = 0;
    bool decided = false;
    std::optional<int> slot;
    std::unique_ptr<World> world;
    std::unique_ptr<AnyAllreduce> sums;  ///< Null unless the communicator is taken over.
  };

  explicit Preload(bool is_first_rank) : stats_{is_first_rank} {}
  void join_world(bool behind_wrapper);
  static int on_finalize(MPI_Comm self, int key, void* value, void* preload);
  static int on_free(MPI_Comm communicator, int key, void* state, void* preload);
  int report(const std::exception& error, MPI_Comm communicator) const;

  bool sum(const AllreduceCall& call);
  CommState& state_of(MPI_Comm communicator);
  void take_over(MPI_Comm communicator, CommState& state);
  std::optional<int> claim_slot();
  void release_slot(CommState& state);

  static inline std::atomic<Preload*> running_ = nullptr;

  CallStats stats_;
  std::vector<std::pair<MPI_Datatype, DataType>> types_;
  std::unique_ptr<World> world_;  ///< Null if some rank may lack this library.
  /// Kept, since MPICH lets gradex run on after MPI_Finalize until the last session ends.
  MPI_Group world_group_ = MPI_GROUP_NULL;
  bool eager_ = false;
  bool behind_wrapper_ = false;
  int tags_per_slot_ = 0;
  int key_ = MPI_KEYVAL_INVALID;

  std::mutex mutex_;  ///< For the two below. It is never held during a call of MPI.
  std::map<void*, std::unique_ptr<CommState>> states_;
  std::bitset<most_communicators> used_slots_;
};

}  // namespace gradex::comm
