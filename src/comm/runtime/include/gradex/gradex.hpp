// Planned collectives over MPI. A plan is one collective on buffers of one length, which is set up
// once and run any number of times.
//
// A call that is described as collective must be made by every rank of the communicator, in the
// same order and with the same arguments. One thread at a time may use a communicator and its
// plans. There is no background thread: every call that waits, and test(), advances all started
// plans of the process, except those of a communicator that another thread is using.
//
// Any call that waits throws Timeout if nothing moves for CommunicatorOptions::timeout. All
// unfinished plans of the communicator are then abandoned. Their buffers have undefined contents,
// but neither MPI nor another rank reads or writes them again, so they may be freed at once. Later
// calls that need the other ranks throw Error.
#pragma once

#include <mpi.h>

#include <memory>
#include <span>

#include "gradex/element.hpp"
#include "gradex/error.hpp"
#include "gradex/options.hpp"

namespace gradex {

/// The elements `first` up to `first + count` of a buffer.
struct Share {
  std::size_t first;
  std::size_t count;
};

namespace detail {

struct Context;
struct PlanState;

enum class Operation { allreduce, reduce_scatter, allgather, broadcast, alltoall };

/// A plan without its element type.
class GRADEX_API AnyPlan {
 public:
  explicit AnyPlan(std::shared_ptr<PlanState> state) : state_{std::move(state)} {}
  AnyPlan(AnyPlan&&) noexcept = default;
  AnyPlan& operator=(AnyPlan&&) noexcept = default;

  /// Advances all started plans by a bounded amount of work, and returns whether this one has
  /// finished. It returns true for a plan that was not started. It never waits, so it never throws
  /// Timeout; it throws Error if the plan was abandoned.
  bool test();

  /// Returns when this plan has finished, or at once if it was not started. Ranks may wait for
  /// their plans in different orders. Throws Timeout, or Error if the plan was abandoned.
  void wait();

  /// Returns the algorithm, transport and scratch memory that were chosen. The reference is valid
  /// for as long as the plan is.
  const PlanInfo& info() const;

  /// Returns the part of the buffer that `rank` gets from a reduce-scatter or gives to an
  /// allgather. Throws InputError if the communicator has no such rank.
  Share share(int rank) const;

 protected:
  void begin(std::span<const std::byte> input, std::span<std::byte> data, bool finish);

 private:
  std::shared_ptr<PlanState> state_;
};

}  // namespace detail

/// One collective on buffers of one length, to be run any number of times without allocating.
/// A plan can be moved but not copied, and may outlive its Communicator and MPI_Finalize.
/// Destroying it is not collective. Destroying a started plan waits for it, unless a Timeout is
/// unwinding the stack; then it is abandoned, along with its communicator. A plan whose
/// communicator has no timeout cannot be abandoned: it is always waited for, so its buffer must
/// outlive it.
template <Element T>
class Plan : public detail::AnyPlan {
 public:
  explicit Plan(AnyPlan plan) : AnyPlan{std::move(plan)} {}

  /// Runs the collective in place on `data`, and returns when this rank has its result. Every rank
  /// must run or start the plan; with the algorithm "mpi", all must make the same choice. Throws
  /// Timeout. Throws InputError, on this rank alone, if `data` does not have the planned length, if
  /// the plan is already started, or if it is an all-to-all.
  void run(std::span<T> data) { begin({}, std::as_writable_bytes(data), true); }

  /// Starts what run() does, and returns without waiting. `data` must stay valid, and must not be
  /// read or written, until test() returns true, wait() returns, or the plan is abandoned. Ranks
  /// may start their plans in different orders. Throws InputError as run() does.
  void start(std::span<T> data) { begin({}, std::as_writable_bytes(data), false); }

  /// Runs an all-to-all from `input` into `output`, and returns when `output` is complete. Throws
  /// Timeout. Throws InputError, on this rank alone, if the buffers overlap or do not both have the
  /// planned length, if the plan is already started, or if it is not an all-to-all.
  void run(std::span<const T> input, std::span<T> output) {
    begin(std::as_bytes(input), std::as_writable_bytes(output), true);
  }

  /// Starts that all-to-all, and returns without waiting. Both buffers must stay valid, `input`
  /// unchanged and `output` untouched, until the plan has finished or is abandoned.
  void start(std::span<const T> input, std::span<T> output) {
    begin(std::as_bytes(input), std::as_writable_bytes(output), false);
  }
};

/// Zeroed memory that the other ranks of the node can reach, so plans need not stage it. Copies
/// refer to the same memory, which is freed with the last of them. That is not collective.
template <Element T>
class SharedBuffer {
 public:
  SharedBuffer(std::shared_ptr<void> memory, std::size_t count)
      : memory_{std::move(memory)}, count_{count} {}

  /// Returns the first element, which is aligned to a page, or null if the buffer was moved from.
  T* data() const { return static_cast<T*>(memory_.get()); }
  /// Returns the number of elements, or 0 if the buffer was moved from.
  std::size_t size() const { return memory_ ? count_ : 0; }
  /// Returns all elements. A plan may be given any part of them.
  std::span<T> span() const { return {data(), size()}; }

 private:
  std::shared_ptr<void> memory_;
  std::size_t count_;
};

/// A group of ranks that makes plans and shared buffers. Copies refer to the same communicator.
/// Destroying one is not collective, and may follow MPI_Finalize.
///
/// Each plan_ function is collective, and its `count` is the length of the whole buffer in
/// elements. It throws InputError on every rank if an argument is invalid or differs between ranks,
/// and Unsupported on every rank if the algorithm or the machine cannot serve the request. The
/// communicator remains usable after either.
class GRADEX_API Communicator {
 public:
  /// Collective over `communicator`. It works on a duplicate, so the caller's own messages are
  /// never disturbed and the original may be freed. Throws InputError if MPI is not running, if
  /// `communicator` is null or an intercommunicator, or if the tuning table cannot be read. After a
  /// Timeout, no more collectives may be called on `communicator`.
  explicit Communicator(MPI_Comm communicator, const CommunicatorOptions& options = {});

  /// Returns this process's rank, which is its rank in the MPI communicator.
  int rank() const;
  /// Returns the number of ranks.
  int size() const;

  /// Plans an allreduce, which leaves the element-wise sum of all ranks' buffers in each of them.
  /// Dedicated parameter servers (PlanInfo::servers) contribute nothing and get no result.
  template <Element T>
  Plan<T> plan_allreduce(std::size_t count, const PlanOptions& options = {}) {
    return plan<T>(detail::Operation::allreduce, count, 0, options);
  }

  /// Plans a reduce-scatter, which leaves each rank with the sum of all buffers in its own
  /// `share(rank)`. The rest of its buffer is undefined afterwards.
  template <Element T>
  Plan<T> plan_reduce_scatter(std::size_t count, const PlanOptions& options = {}) {
    return plan<T>(detail::Operation::reduce_scatter, count, 0, options);
  }

  /// Plans an allgather, which copies each rank's `share(rank)` to the same place in all buffers.
  template <Element T>
  Plan<T> plan_allgather(std::size_t count, const PlanOptions& options = {}) {
    return plan<T>(detail::Operation::allgather, count, 0, options);
  }

  /// Plans a broadcast, which copies the buffer of the rank `root` to all other buffers.
  template <Element T>
  Plan<T> plan_broadcast(std::size_t count, int root, const PlanOptions& options = {}) {
    return plan<T>(detail::Operation::broadcast, count, root, options);
  }

  /// Plans an all-to-all. Each buffer has one equal part for each rank, and part j of rank i's
  /// input becomes part i of rank j's output. `count` must be a multiple of the number of ranks.
  template <Element T>
  Plan<T> plan_alltoall(std::size_t count, const PlanOptions& options = {}) {
    return plan<T>(detail::Operation::alltoall, count, 0, options);
  }

  /// Collective. Returns `count` zeroed elements for each rank, in /dev/shm. A plan of this
  /// communicator skips staging when all ranks of a node pass it parts of the same allocation.
  /// Throws InputError on every rank if the counts differ, and Unsupported if there is no room.
  template <Element T>
  SharedBuffer<T> allocate(std::size_t count) {
    return {allocate_any(data_type_of<T>(), count), count};
  }

 private:
  template <Element T>
  Plan<T> plan(detail::Operation operation, std::size_t count, int root,
               const PlanOptions& options) {
    return Plan<T>{plan_any(operation, data_type_of<T>(), count, root, options)};
  }

  detail::AnyPlan plan_any(detail::Operation operation, DataType type, std::size_t count, int root,
                           const PlanOptions& options);
  std::shared_ptr<void> allocate_any(DataType type, std::size_t count);

  std::shared_ptr<detail::Context> context_;
};

}  // namespace gradex
