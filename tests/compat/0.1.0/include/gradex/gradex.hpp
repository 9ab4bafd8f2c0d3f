// Planned collectives over MPI. Making a communicator, a plan or a buffer is collective: every rank
// makes the same call in the same order. Destroying one is not. One thread at a time may use a
// communicator and its plans.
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

  /// Moves every started plan of the communicator on, and says whether this one has finished.
  bool test();
  void wait();

  const PlanInfo& info() const;

  /// What `rank` gets from a reduce-scatter or gives to an allgather.
  Share share(int rank) const;

 protected:
  void begin(std::span<const std::byte> input, std::span<std::byte> data, bool finish);

 private:
  std::shared_ptr<PlanState> state_;
};

}  // namespace detail

/// One collective on buffers of one length, to be run any number of times without allocating.
/// Destroying a started plan waits for it.
template <Element T>
class Plan : public detail::AnyPlan {
 public:
  explicit Plan(AnyPlan plan) : AnyPlan{std::move(plan)} {}

  /// In place. After start(), leave the buffer alone until test() is true or wait() returns.
  void run(std::span<T> data) { begin({}, std::as_writable_bytes(data), true); }
  void start(std::span<T> data) { begin({}, std::as_writable_bytes(data), false); }

  /// For an all-to-all.
  void run(std::span<const T> input, std::span<T> output) {
    begin(std::as_bytes(input), std::as_writable_bytes(output), true);
  }
  void start(std::span<const T> input, std::span<T> output) {
    begin(std::as_bytes(input), std::as_writable_bytes(output), false);
  }
};

/// Zeroed memory that the other ranks of the node can reach, so plans need not stage it.
template <Element T>
class SharedBuffer {
 public:
  SharedBuffer(std::shared_ptr<void> memory, std::size_t count)
      : memory_{std::move(memory)}, count_{count} {}

  T* data() const { return static_cast<T*>(memory_.get()); }
  std::size_t size() const { return memory_ ? count_ : 0; }
  std::span<T> span() const { return {data(), size()}; }

 private:
  std::shared_ptr<void> memory_;
  std::size_t count_;
};

/// `count` is always the length of the whole buffer. A request that the algorithm or the machine
/// cannot serve throws Unsupported on every rank.
class GRADEX_API Communicator {
 public:
  /// Works on a duplicate, so the caller's own messages are never disturbed.
  explicit Communicator(MPI_Comm communicator, const CommunicatorOptions& options = {});

  int rank() const;
  int size() const;

  template <Element T>
  Plan<T> plan_allreduce(std::size_t count, const PlanOptions& options = {}) {
    return plan<T>(detail::Operation::allreduce, count, 0, options);
  }

  /// Leaves the sum in `share(rank)`, and the rest of the buffer undefined.
  template <Element T>
  Plan<T> plan_reduce_scatter(std::size_t count, const PlanOptions& options = {}) {
    return plan<T>(detail::Operation::reduce_scatter, count, 0, options);
  }

  template <Element T>
  Plan<T> plan_allgather(std::size_t count, const PlanOptions& options = {}) {
    return plan<T>(detail::Operation::allgather, count, 0, options);
  }

  template <Element T>
  Plan<T> plan_broadcast(std::size_t count, int root, const PlanOptions& options = {}) {
    return plan<T>(detail::Operation::broadcast, count, root, options);
  }

  /// `count` is a multiple of the number of ranks.
  template <Element T>
  Plan<T> plan_alltoall(std::size_t count, const PlanOptions& options = {}) {
    return plan<T>(detail::Operation::alltoall, count, 0, options);
  }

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
