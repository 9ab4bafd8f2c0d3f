#include "comm/runtime/waiter.hpp"

#include <thread>

#include "core/errors.hpp"
#include "core/text.hpp"
#include "core/units.hpp"
#include "topology/host/host.hpp"

namespace gradex::comm {
namespace {

constexpr unsigned polls_per_clock_reading = 1024;
constexpr unsigned polls_before_sleeping = 8;

/// Sleeps grow with the idle time, so that waiting ranks free the CPU yet wake nearly on time.
std::chrono::microseconds sleep_after(unsigned long polls) {
  return std::chrono::microseconds{std::min(20 * polls, 1000UL)};
}

}  // namespace

bool library_yields() {
  auto setting = topology::environment("OMPI_MCA_mpi_yield_when_idle");
  if (!setting) setting = topology::environment("OMPI_MCA_mpi_oversubscribe");
  return setting && (*setting == "1" || lower(*setting) == "true");
}

Waiter::Waiter(Waiting mode, Seconds timeout, int rank, std::function<void()> nudge,
               std::function<Poll()> other_work)
    : mode_{mode},
      timeout_{timeout},
      rank_{rank},
      nudge_{std::move(nudge)},
      other_work_{std::move(other_work)},
      // An unsuccessful MPI_Test drives progress that only the next test sees, so polls come in
      // pairs.
      library_polls_per_yield_{library_yields() ? 32U : 2U} {}

bool Waiter::pause(Poll found, IdlePeriod& idle_period) const {
  ++idle_period.polls;
  const bool sleeps = mode_ == Waiting::sleep && idle_period.polls > polls_before_sleeping;
  if (mode_ != Waiting::spin &&
      (found == Poll::idle || idle_period.polls % (sleeps ? 2 : library_polls_per_yield_) == 0)) {
    sleeps ? std::this_thread::sleep_for(sleep_after(idle_period.polls))
           : std::this_thread::yield();
  }
  if (idle_period.polls % (mode_ == Waiting::spin ? polls_per_clock_reading : 64) != 0) return true;

  if (found == Poll::idle) nudge_();
  const auto now = std::chrono::steady_clock::now();
  if (idle_period.since == decltype(now){}) idle_period.since = now;
  return timeout_.count() <= 0 || now - idle_period.since < timeout_;
}

void Waiter::time_out(int awaited) const {
  const std::string whom = awaited < 0 ? "the other ranks" : fmt::format("rank {}", awaited);
  throw Timeout{fmt::format("rank {} waited {} for {}", rank_, format_time(timeout_), whom),
                awaited};
}

}  // namespace gradex::comm
