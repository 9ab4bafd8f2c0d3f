#pragma once

#include <set>

#include "records/step_result.hpp"

namespace gradex::measure {

/// Formats training steps as they are measured, one bucket size at a time.
class StepTable {
 public:
  explicit StepTable(bool several_sizes) : several_sizes_{several_sizes} {}

  static std::string heading();

  /// The ranked results of one bucket size. A skip or a note is shown the first time only.
  std::string rows(std::span<const records::StepResult> results);

  /// For each algorithm, its fastest bucket size and those that tie with it. Empty for one size.
  std::vector<records::BestBucket> best_buckets() const;

  std::string summary() const;

 private:
  std::string bucket_summary() const;
  std::string error_summary() const;

  bool several_sizes_;
  std::set<std::string> remarked_;
  std::vector<records::StepResult> timed_;
};

}  // namespace gradex::measure
