#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "fabric/fabric.hpp"

namespace gradex {

inline constexpr int max_jobs = 16'384;
inline constexpr int max_job_mixes = 1000;

/// What a job asks of a HammingMesh.
struct JobRequest {
  int boards;
  int rows = 0;  ///< Of boards; 0 where any rectangle will do.
};

/// From "4x4,2x8*3,12": shapes in boards or counts of boards, each with an optional repeat.
std::vector<JobRequest> parse_jobs(std::string_view text);

/// The boards where some rows and columns cross, which need not be adjacent. Empty for a job that
/// found no room.
struct SubMesh {
  std::vector<int> rows;
  std::vector<int> columns;

  int boards() const { return static_cast<int>(rows.size() * columns.size()); }
};

struct JobAllocation {
  std::vector<SubMesh> jobs;  ///< In the order of the requests.
  int working_boards = 0;     ///< Those whose endpoints are all usable.
  int allocated_boards = 0;

  double utilization() const {
    return working_boards == 0 ? 0 : 1.0 * allocated_boards / working_boards;
  }
};

/// Places the jobs greedily, largest first. Refuses a fabric that is no HammingMesh.
JobAllocation allocate_jobs(const Fabric& fabric, std::span<const JobRequest> requests);

/// A job's endpoints, row-major on its own grid of accelerators.
std::vector<int> endpoints_of(const Fabric& fabric, const SubMesh& job);

/// Jobs that ask for exactly the working boards. Each side is a power of two up to half the grid's,
/// all equally likely.
std::vector<JobRequest> random_job_mix(const Fabric& fabric, std::uint64_t seed);

}  // namespace gradex
