#pragma once

#include <chrono>
#include <functional>

#include "gradex/options.hpp"

namespace gradex {

/// What one look at some unfinished work found.
enum class Poll {
  done,
  moved,
  idle,             ///< Only memory was read.
  idle_in_library,  ///< The MPI library ran its own progress, which may have yielded.
};

/// Sums up looks at several pieces of work, of which one that is done has moved.
constexpr Poll either(Poll a, Poll b) {
  if (a <= Poll::moved || b <= Poll::moved) return Poll::moved;
  return a == Poll::idle ? b : a;
}

/// Waits in gradex's own loop, since MPI libraries spin through a time slice when ranks share a
/// CPU, and never time out.
class Waiter {
 public:
  /// `nudge` lets the MPI library move the program's other messages during a long wait on memory.
  /// `other_work`, if there is any, is called whenever the awaited work is idle.
  Waiter(Waiting mode, std::chrono::duration<double> timeout, int rank, std::function<void()> nudge,
         std::function<Poll()> other_work = {});

  Waiting mode() const { return mode_; }
  void set_mode(Waiting mode) { mode_ = mode; }

  /// Calls `poll` until it is done. `awaited` names the rank to blame in a Timeout, or gives -1.
  template <class PollFunction, class Awaited>
  void until_done(PollFunction&& poll, Awaited&& awaited) const {
    Lull lull;
    for (Poll found = poll(); found != Poll::done; found = poll()) {
      if (found != Poll::moved && other_work_) found = either(found, other_work_());
      if (found == Poll::moved) {
        lull = {};
      } else if (!pause(found, lull)) {
        time_out(awaited());
      }
    }
  }

 private:
  struct Lull {
    unsigned long polls = 0;
    std::chrono::steady_clock::time_point since{};
  };

  /// False once the lull has lasted the whole timeout.
  bool pause(Poll found, Lull& lull) const;
  [[noreturn]] void time_out(int awaited) const;

  Waiting mode_;
  std::chrono::duration<double> timeout_;
  int rank_;
  std::function<void()> nudge_;
  std::function<Poll()> other_work_;
  unsigned library_polls_per_yield_;
};

/// Whether the MPI library gives up the CPU in its own waits, as far as the environment tells.
bool library_yields();

}  // namespace gradex
