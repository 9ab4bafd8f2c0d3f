#pragma once

#include <map>
#include <set>
#include <span>
#include <string>

#include "collectives/selection.hpp"
#include "records/result.hpp"
#include "records/result_file.hpp"

namespace gradex::analyze {

/// The timings of one size, by algorithm.
using TimingsByAlgorithm = std::map<std::string, records::Result>;
using TimingsBySize = std::map<std::size_t, TimingsByAlgorithm>;

/// The timings that are usable for tuning. If a case was timed twice, the later time counts.
struct TuningData {
  explicit TuningData(std::span<const records::ResultFile> files);

  std::map<comm::JobShape, TimingsBySize> by_shape;
  std::optional<records::Kind> kind;
  std::set<std::string> warnings;

 private:
  void add(const records::Result& result, const records::RunRecord& run);

  std::map<comm::JobShape, std::string>
      methods_;  ///< The type and buffers of each shape's first run.
};

}  // namespace gradex::analyze
