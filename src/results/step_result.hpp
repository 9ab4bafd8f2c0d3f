#pragma once

#include "results/result.hpp"

namespace gradex {

/// One algorithm's training step at one bucket size. `time_us` is the overlapped step.
struct StepResult : Result {
  std::size_t bucket_cap = 0;
  Summary compute_us;   ///< With nothing exchanged, but with a pipeline's bubble and stragglers.
  Summary exchange_us;  ///< With nothing computed.
  double work_us = 0;   ///< What a worker computes.
  double samples = 0;   ///< In a step; none where it has been shrunk.
  std::optional<double> wire_error;

  double exposed_us() const;
  /// The share of the exchange that compute hides.
  double hidden() const;
  /// Throughput over that of as many ranks that only ever computed.
  double efficiency() const;
};

/// As rank_results() does.
void rank_steps(std::vector<StepResult>& results, std::string_view baseline);

Record to_record(const StepResult& result);
StepResult step_result_from(const Record& record);
CsvLayout step_columns();

}  // namespace gradex
