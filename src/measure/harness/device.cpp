#include "measure/harness/device.hpp"

#include <cmath>
#include <ctime>
#include <thread>

#include "records/statistics.hpp"

namespace gradex::measure {
namespace {

constexpr Seconds compute_slice{100e-6};
/// A sleep overruns by about this much, so a rank with a core of its own wakes early and spins.
constexpr std::chrono::microseconds sleep_overrun{200};

/// Dependent multiply-adds in registers take a steady time and put no load on memory.
[[gnu::noinline]] void do_arithmetic(long long rounds) {
  static volatile double carried = 1;
  double value = carried;
  for (long long i = 0; i < 64 * rounds; ++i) value = value * 0.999 + 0.001;
  carried = value;
}

/// Uses the thread's CPU time, which excludes other ranks that share the core.
Seconds time_of_a_round() {
  constexpr long long rounds = 5000;
  const auto cpu_time = [] {
    timespec now{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return static_cast<double>(now.tv_sec) + static_cast<double>(now.tv_nsec) * 1e-9;
  };
  std::vector<double> times(31);
  for (double& time : times) {
    const double before = cpu_time();
    do_arithmetic(rounds);
    time = (cpu_time() - before) / rounds;
  }
  return Seconds{std::max(records::summarize(times).median, 1e-9)};
}

}  // namespace

Device::Device(ComputeKind kind, Waiting waiting)
    : kind_{kind},
      spins_{waiting == Waiting::spin},
      round_time_{kind == ComputeKind::cpu ? time_of_a_round() : Seconds{}} {}

Clock::time_point Device::begin(Seconds work) {
  if (kind_ == ComputeKind::cpu) {
    rounds_left_ = std::llround(work / round_time_);
    return free_at_ = Clock::now();
  }
  return std::exchange(free_at_, free_at_ + std::chrono::duration_cast<Clock::duration>(work));
}

comm::Poll Device::use_idle_time(comm::Poll found, bool messages_in_flight) {
  if (found == comm::Poll::moved) return found;
  if (kind_ == ComputeKind::cpu) {
    if (rounds_left_ == 0) return found;
    const long long rounds = std::min(rounds_left_, std::llround(compute_slice / round_time_) + 1);
    do_arithmetic(rounds);
    rounds_left_ -= rounds;
    free_at_ = Clock::now();
    return comm::Poll::moved;
  }
  if (messages_in_flight) return found;
  std::this_thread::sleep_until(spins_ ? free_at_ - sleep_overrun : free_at_);
  return comm::Poll::moved;
}

void Device::describe(records::WorkloadLabels& labels) const {
  labels.compute_kind = compute_kind_names[kind_];
  labels.progress = kind_ == ComputeKind::cpu ? "between-slices" : "host-polling";
}

std::string Device::text() const {
  if (kind_ == ComputeKind::accelerator) {
    return "It is a wait, as for an accelerator, while the host polls the exchange.";
  }
  return fmt::format("It is CPU work, with the exchange polled every {}.",
                     format_time(compute_slice));
}

}  // namespace gradex::measure
