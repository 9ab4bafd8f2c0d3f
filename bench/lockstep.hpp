// Runs Google Benchmark under MPI. The library would choose different iteration counts in each
// process, so only rank 0 runs it, and rank 0 broadcasts which case to run next.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "comm/runtime/world.hpp"

namespace gradex::bench {

struct Case {
  std::string name;
  std::function<void()> prepare;  ///< Runs before each iteration, and is not timed.
  std::function<void()> run;      ///< Is timed on every rank; the slowest rank counts.
};

using Allreduce = std::function<void(std::span<float>)>;

/// Adds cases from 8 B to 64 MiB, on a buffer that is refilled before each iteration. `plan(count)`
/// is a collective call. Throws if the first iteration gives wrong sums.
void add_allreduce_cases(std::vector<Case>& cases, const comm::World& world,
                         const std::string& name,
                         const std::function<Allreduce(std::size_t count)>& plan);

/// Starts MPI, binds the ranks, and runs the cases that `make` returns on every rank.
int run_in_lockstep(int argc, char** argv,
                    const std::function<std::vector<Case>(comm::World&)>& make);

}  // namespace gradex::bench
