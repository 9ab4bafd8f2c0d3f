// The state behind the public Communicator and Plan, which keeps two promises.
//
// Progress. There is no background thread, and another rank may be waiting for any plan that this
// one has started. So every wait polls all started plans of the process, and a blocking MPI call is
// entered only after a wait that shows that all ranks have reached it. Each communicator has a
// lock, and a thread skips the communicators that another thread is using.
//
// Timeouts. MPI cannot cancel a send, a matched receive or a collective. So where a Timeout is
// possible, MPI is given only gradex's own memory, which is never freed after one. Other ranks do
// reach a SharedBuffer directly, and a Timeout swaps its pages for private ones.
#pragma once

#include <mpi.h>

#include <exception>
#include <memory>
#include <mutex>
#include <vector>

#include "comm/runtime/plan_exchange.hpp"
#include "core/ranges.hpp"

namespace gradex::detail {

struct PlanState;

struct Context : std::enable_shared_from_this<Context> {
 public:
  /// Collective.
  Context(MPI_Comm communicator, const CommunicatorOptions& options);
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;
  ~Context();

  const comm::World& world() const { return world_; }

  /// Returns `action(world)`, under the lock. An error that only some ranks throw makes the
  /// communicator unusable, since the ranks are then out of sync.
  template <class Action>
  auto use(const Action& action) {
    const std::scoped_lock lock{mutex_};
    require_usable();
    try {
      return action(world_);
    } catch (const InputError&) {
      throw;
    } catch (const comm::AgreedError&) {
      throw;
    } catch (const std::exception& error) {
      abandon(error);
      throw;
    }
  }

 private:
  friend PlanState;

  void require_usable() const;
  /// Polls each started plan once.
  comm::Poll progress();
  /// Calls progress() on all communicators of the process but `except`.
  static void progress_others(const Context* except);
  static comm::Poll progress_all();
  comm::Poll progress_while_waiting();
  void abandon(const std::exception& cause);

  std::recursive_mutex mutex_;
  std::vector<PlanState*> plans_;
  int started_ = 0;
  std::string failure_;  ///< The error that made the communicator unusable, if any.
  comm::World world_;    ///< This is last, since its constructor waits and so polls the plans.
};

struct PlanState {
 public:
  /// Collective.
  PlanState(std::shared_ptr<Context> context, comm::CollectiveArgs args);
  PlanState(const PlanState&) = delete;
  PlanState& operator=(const PlanState&) = delete;
  ~PlanState();

  const comm::CollectiveArgs& args() const { return args_; }
  const PlanInfo& info() const { return planned_.info; }
  ElementRange share(int rank) const;

  void run(comm::Buffers buffers);
  void start(comm::Buffers buffers);
  bool test();
  void wait();

 private:
  friend Context;

  void require_idle() const;
  /// Polls all plans of the communicator, and returns done once this plan has finished.
  comm::Poll progress();
  void deliver() const;

  std::shared_ptr<Context> context_;
  comm::CollectiveArgs args_;
  comm::PlannedExchange planned_;
  bool by_library_ = false;
  std::byte* data_ = nullptr;
  bool unfinished_ = false;  ///< From run() or start() until the result is in the buffer.
  bool started_ = false;     ///< Unfinished, and polled by Context::progress().
};

}  // namespace gradex::detail
