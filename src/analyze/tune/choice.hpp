#pragma once

#include <optional>
#include <vector>

#include "analyze/tune/tuning_data.hpp"

namespace gradex::analyze {

enum class TuningTarget { gradex_auto, open_mpi };

/// One algorithm for a range of sizes. For Open MPI, `mpi` means the library's default selection.
struct Choice {
  comm::SelectionRule rule;
  std::optional<double> speedup;  ///< The geometric mean over `auto` or `mpi` as measured.
};

/// Picks the fastest algorithm at each size. Ties go to the algorithm currently in use, and then to
/// the pick for the previous size. The rules extend a factor of 2 beyond the measured sizes.
std::vector<Choice> choose(const TuningData& data, TuningTarget target);

}  // namespace gradex::analyze
