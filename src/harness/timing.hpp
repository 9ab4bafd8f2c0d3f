#pragma once

#include <optional>
#include <span>

#include "harness/check_values.hpp"
#include "harness/job.hpp"
#include "machine/cpu_load.hpp"
#include "runtime/planner.hpp"

namespace gradex {

struct TimingOptions {
  std::optional<int> iterations;  ///< By default, as many as fit in `budget`.
  std::optional<int> warmups;
  Seconds budget{0.03};  ///< For one algorithm at one size.
  bool check = true;
  std::uint64_t seed = 1;
};

/// The buffers that every algorithm works on. `input` is for an all-to-all.
struct Workspace {
  std::byte* data;
  std::byte* input;
  std::size_t count;
};

/// One algorithm at one size, and its samples in microseconds.
struct Trial {
  PlannedExchange planned;
  const CheckValues* values;
  std::vector<double> slowest;
  std::vector<double> skew;  ///< The slowest rank's time less the fastest's.
  CpuTicks ticks;     ///< Of the whole machine while it was timed; kept only under emulation.
  std::string wrong;  ///< The first wrong element, if any.
};

/// Collective. Warms the trials up, then times them in shuffled rounds so that drift hits all
/// alike. Stops at a wrong result; throws Interrupted after a signal. `label` is for the progress
/// line.
void time_trials(Job& job, const TimingOptions& options, Workspace workspace,
                 std::span<Trial> trials, std::string_view label);

}  // namespace gradex
