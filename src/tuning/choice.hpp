#pragma once

#include <optional>
#include <vector>

#include "tuning/evidence.hpp"

namespace gradex {

enum class TuningTarget { gradex_auto, open_mpi };

/// One algorithm for a range of sizes. For Open MPI, `mpi` leaves the library its own decision.
struct Choice {
  SelectionRule rule;
  std::optional<double> speedup;  ///< Over `auto` or `mpi` as they ran; a geometric mean.
};

/// At each size the fastest; but of those that tie with it, what runs now, or else the choice for
/// the size before. A size speaks for those nearer to it than to another, up to a factor of 2
/// beyond the ends.
std::vector<Choice> choose(const Evidence& evidence, TuningTarget target);

}  // namespace gradex
