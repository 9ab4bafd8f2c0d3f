#pragma once

#include <atomic>
#include <functional>
#include <thread>

#include "core/units.hpp"

namespace gradex {

/// A sleeping thread that acts when the main one cannot: inside a blocking MPI call, or in the
/// second that a launcher leaves between SIGTERM and SIGKILL. It catches SIGTERM, SIGINT and
/// SIGUSR1 for as long as it lives. There is one in a process.
class Watchdog {
 public:
  struct Actions {
    std::function<void(int signal)> signal_unanswered;  ///< The run has not ended soon after one.
    std::function<void()> call_overdue;
  };

  /// A guarded call is overdue after `limit`; never, if that is zero.
  Watchdog(Seconds limit, Actions actions);
  Watchdog(const Watchdog&) = delete;
  Watchdog& operator=(const Watchdog&) = delete;
  ~Watchdog();

  /// The signal that has asked this process to stop, or 0.
  static int signal_received();

  /// Marks a stretch that waits without a timeout of its own.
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
  std::atomic<unsigned> calls_ = 0;  ///< Odd while one is guarded.
  std::atomic<bool> closing_ = false;
  std::thread thread_;
};

/// "SIGTERM".
std::string signal_name(int signal);

}  // namespace gradex
