#pragma once

#include <chrono>
#include <functional>

#include "gradex/options.hpp"

namespace gradex::comm {

/// The result of polling unfinished work. `moved` means that it made progress.
enum class Poll {
  done,
  moved,
  idle,             ///< Only memory was read.
  idle_in_library,  ///< The MPI library ran its own progress, which may have yielded.
};

/// Combines the results of polling two pieces of work. One that is done counts as progress.
constexpr Poll either(Poll a, Poll b) {
  if (a <= Poll::moved || b <= Poll::moved) return Poll::moved;
  return a == Poll::idle ? b : a;
}

/// The polling loop of every wait. MPI's own waits are avoided, since they never time out, and spin
/// for a whole time slice when ranks share a CPU.
class Waiter {
 public:
  /// `nudge` drives the MPI library's progress during a long wait on shared memory.
  /// `other_work`, if there is any, is called whenever the awaited work is idle.
  Waiter(Waiting mode, std::chrono::duration<double> timeout, int rank, std::function<void()> nudge,
         std::function<Poll()> other_work = {});

  Waiting mode() const { return mode_; }
  void set_mode(Waiting mode) { mode_ = mode; }

  /// Calls `poll` until it returns done. `awaited` returns the rank to name in a Timeout, or -1.
  template <class PollFunction, class Awaited>
  void until_done(PollFunction&& poll, Awaited&& awaited) const {
    IdlePeriod idle_period;
    for (Poll found = poll(); found != Poll::done; found = poll()) {
      if (found != Poll::moved && other_work_) found = either(found, other_work_());
      if (found == Poll::moved) {
        idle_period = {};
      } else if (!pause(found, idle_period)) {
        time_out(awaited());
      }
    }
  }

 private:
  struct IdlePeriod {
    unsigned long polls = 0;
    std::chrono::steady_clock::time_point since{};
  };

  /// Returns false once there has been no progress for the whole timeout.
  bool pause(Poll found, IdlePeriod& idle_period) const;
  [[noreturn]] void time_out(int awaited) const;

  Waiting mode_;
  std::chrono::duration<double> timeout_;
  int rank_;
  std::function<void()> nudge_;
  std::function<Poll()> other_work_;
  unsigned library_polls_per_yield_;
};

/// Whether the environment tells the MPI library to yield the CPU in its own waits.
bool library_yields();

}  // namespace gradex::comm
