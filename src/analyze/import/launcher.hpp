#pragma once

#include <optional>
#include <string_view>

namespace gradex::analyze {

/// Zero stands for a count that is not known.
struct JobSize {
  int ranks = 0;
  int nodes = 0;

  bool operator==(const JobSize&) const = default;
};

/// What a command line of srun, mpirun or a similar launcher asks for. Nothing if the text is not
/// such a command, or starts none of the benchmarks.
std::optional<JobSize> launched_job(std::string_view command);

}  // namespace gradex::analyze
