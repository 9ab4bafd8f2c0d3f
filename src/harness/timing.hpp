#pragma once

#include <chrono>
#include <functional>
#include <optional>

#include "harness/job.hpp"
#include "machine/cpu_load.hpp"

namespace gradex {

struct TimingOptions {
  std::optional<int> iterations;  ///< By default, as many as fit in `budget`.
  std::optional<int> warmups;
  Seconds budget{0.03};  ///< For one trial.
  bool check = true;
  std::uint64_t seed = 1;
};

/// Something that is timed again and again, and its samples in microseconds.
struct Trial {
  /// Collective. Returns this rank's time, and describes the first wrong element that it finds.
  std::function<Seconds(std::optional<std::string>& wrong)> iterate;
  std::vector<double> slowest;
  std::vector<double> skew;  ///< The slowest rank's time less the fastest's.
  CpuTicks ticks;  ///< Of the whole machine while it was timed; kept only under emulation.
  std::string wrong;
};

/// Collective. Warms the trials up, then times them in shuffled rounds so that drift hits all
/// alike. Stops at a wrong result; throws Interrupted after a signal. `label` is for the progress
/// line, and varies the shuffle.
void time_trials(Job& job, const TimingOptions& options, std::span<Trial> trials,
                 std::string_view label);

/// Collective. This rank's time for `action`. The second barrier keeps a rank that is done from
/// taking CPU and memory bandwidth from those that are not.
template <class Action>
Seconds time_between_barriers(const World& world, const Action& action) {
  world.barrier();
  const auto start = Clock::now();
  action();
  const Seconds taken = Clock::now() - start;
  world.barrier();
  return taken;
}

}  // namespace gradex
