#pragma once

#include <map>
#include <set>
#include <span>
#include <string>

#include "collectives/selection.hpp"
#include "records/result.hpp"
#include "records/result_file.hpp"

namespace gradex {

/// The timings of one size, by algorithm.
using TimingsByAlgorithm = std::map<std::string, Result>;
using TimingsBySize = std::map<std::size_t, TimingsByAlgorithm>;

/// The timings that are usable for tuning. If a case was timed twice, the later time counts.
struct TuningData {
  explicit TuningData(std::span<const ResultFile> files);

  std::map<JobShape, TimingsBySize> by_shape;
  std::optional<Kind> kind;
  std::set<std::string> warnings;

 private:
  void add(const Result& result, const RunRecord& run);

  std::map<JobShape, std::string> methods_;  ///< The type and buffers of each shape's first run.
};

}  // namespace gradex
