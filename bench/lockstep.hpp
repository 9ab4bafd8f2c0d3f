// Google Benchmark under MPI. It picks iteration counts and orders in each process, so only rank 0
// runs it, and tells the other ranks which case to run next.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "runtime/world.hpp"

namespace gradex::bench {

struct Case {
  std::string name;
  std::function<void()> prepare;  ///< Before each iteration, untimed.
  std::function<void()> run;      ///< Its time is the slowest rank's.
};

using Allreduce = std::function<void(std::span<float>)>;

/// A case for each size from 8 B to 64 MiB, on a buffer that is rewritten before each iteration.
/// `plan(count)` is collective. Throws if the first sums are wrong.
void add_allreduce_cases(std::vector<Case>& cases, const World& world, const std::string& name,
                         const std::function<Allreduce(std::size_t count)>& plan);

/// Starts MPI, binds the ranks, and runs the cases that `make` returns on every rank.
int run_in_lockstep(int argc, char** argv, const std::function<std::vector<Case>(World&)>& make);

}  // namespace gradex::bench
