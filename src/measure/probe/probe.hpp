#pragma once

#include <optional>
#include <string>
#include <vector>

#include "measure/harness/job.hpp"
#include "measure/harness/job_placement.hpp"
#include "measure/harness/timing.hpp"
#include "measure/probe/probe_table.hpp"

namespace gradex::measure {

/// The maximum number of messages in flight in the bandwidth test.
inline constexpr std::size_t max_window = 64;

struct ProbeOptions {
  std::vector<ProbePart> parts;
  std::vector<std::size_t> sizes;  ///< The message sizes of the curves.
  std::size_t flow_bytes = 0;      ///< The message size per rank in the other parts.
  std::size_t send_bytes = GiB;
  std::optional<int> iterations;
  int all_pairs_up_to = 0;
  double least_slowdown = 0;
  int permutations = 0;
  std::string algorithm;
  std::size_t collective_bytes = 0;
  std::uint64_t seed = 1;
  std::optional<FabricOptions> fabric;
};

/// Collective. Writes each part as soon as it is measured.
void run_probe(Job& job, const ProbeOptions& options);

}  // namespace gradex::measure
