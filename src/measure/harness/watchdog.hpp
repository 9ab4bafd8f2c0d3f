#pragma once

#include <atomic>
#include <functional>
#include <thread>

#include "core/units.hpp"

namespace gradex::measure {

/// A thread that acts when the main thread cannot: during a blocking MPI call, or in the second
/// that a launcher leaves between SIGTERM and SIGKILL. It handles SIGTERM, SIGINT and SIGUSR1 while
/// it exists. A process may have only one.
class Watchdog {
 public:
  struct Actions {
    std::function<void(int signal)> signal_unanswered;  ///< The run ignored a signal.
    std::function<void()> call_overdue;
  };

  /// A guarded call is overdue after `limit`. A limit of zero disables that.
  Watchdog(Seconds limit, Actions actions);
  Watchdog(const Watchdog&) = delete;
  Watchdog& operator=(const Watchdog&) = delete;
  ~Watchdog();

  /// The signal that has asked this process to stop, or 0.
  static int signal_received();

  /// Marks a scope that blocks without a timeout of its own.
  class Guard {
   public:
    explicit Guard(Watchdog& watchdog) : calls_{watchdog.calls_} { ++calls_; }
    Guard(const Guard&) = delete;
    Guard& operator=(const Guard&) = delete;
    ~Guard() { ++calls_; }

   private:
    std::atomic<unsigned>& calls_;
  };

 private:
  void watch();

  Seconds limit_;
  Actions actions_;
  std::atomic<unsigned> calls_ = 0;  ///< Odd while a Guard exists.
  std::atomic<bool> closing_ = false;
  std::thread thread_;
};

/// Returns a name such as "SIGTERM".
std::string signal_name(int signal);

}  // namespace gradex::measure
