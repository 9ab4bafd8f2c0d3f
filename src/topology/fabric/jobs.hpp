#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "topology/fabric/fabric.hpp"

namespace gradex::topology {

inline constexpr int max_jobs = 16'384;
inline constexpr int max_job_mixes = 1000;

/// The boards that a job needs on a HammingMesh.
struct JobRequest {
  int boards;
  int rows = 0;  ///< Rows of boards, or 0 for any rectangle.
};

/// Parses "4x4,2x8*3,12": shapes in boards or counts of boards, each with an optional repeat count.
std::vector<JobRequest> parse_jobs(std::string_view text);

/// The boards at the intersections of some rows and columns, which need not be adjacent. It is
/// empty for a job that did not fit.
struct SubMesh {
  std::vector<int> rows;
  std::vector<int> columns;

  int boards() const { return static_cast<int>(rows.size() * columns.size()); }
};

struct JobAllocation {
  std::vector<SubMesh> jobs;  ///< In the order of the requests.
  int working_boards = 0;     ///< Boards whose endpoints are all usable.
  int allocated_boards = 0;

  double utilization() const {
    return working_boards == 0 ? 0 : 1.0 * allocated_boards / working_boards;
  }
};

/// Places the jobs greedily, largest first. Throws if the fabric is not a HammingMesh.
JobAllocation allocate_jobs(const Fabric& fabric, std::span<const JobRequest> requests);

/// A job's endpoints, row-major on its own grid of accelerators.
std::vector<int> endpoints_of(const Fabric& fabric, const SubMesh& job);

/// Random jobs that add up to exactly the number of working boards. Each side is drawn uniformly
/// from the powers of two up to half the grid's side.
std::vector<JobRequest> random_job_mix(const Fabric& fabric, std::uint64_t seed);

}  // namespace gradex::topology
