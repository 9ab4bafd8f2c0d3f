#pragma once

#include <cstdint>
#include <vector>

namespace gradex::workload {

/// Workers whose compute is slow. The seed picks them, and the steps in which they are slow.
struct Stragglers {
  int count = 0;
  double slowdown = 4;
  double chance = 1;  ///< The probability that a straggler is slow in a step.
  std::uint64_t seed = 1;

  /// The stragglers in ascending order. Throws if there are more of them than workers.
  std::vector<int> among(int workers) const;
};

/// One worker's compute time in each step, as a multiple of the usual.
class Pace {
 public:
  Pace(const Stragglers& stragglers, int worker, int workers);
  double in_step(std::uint64_t step) const;

 private:
  Stragglers stragglers_;
  int worker_;
  bool straggles_;
};

}  // namespace gradex::workload
