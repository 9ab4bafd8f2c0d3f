#pragma once

#include "core/units.hpp"
#include "results/histogram.hpp"
#include "results/result.hpp"

namespace gradex {

enum class TrainingMode { sync, bounded, async };
inline constexpr EnumNames<TrainingMode, 3> training_mode_names{"mode",
                                                                {"sync", "bounded", "async"}};

struct LossPoint {
  long long updates;
  Seconds time;
  double loss;
};

/// One algorithm's training in one mode. An update is one worker's gradient, applied.
struct TrainingResult : Result {
  TrainingMode mode = TrainingMode::sync;
  int staleness_bound = 0;
  long long updates = 0;
  Seconds time{};
  Histogram staleness;  ///< By push: the steps that its worker was ahead of the slowest one.
  Histogram missed;     ///< By push: the updates between its worker's pull and its own.
  std::vector<LossPoint> curve;
  std::optional<double> single_process_error;

  double updates_per_s() const { return static_cast<double>(updates) / time.count(); }
};

Record to_record(const TrainingResult& result);
TrainingResult training_result_from(const Record& record);
CsvLayout training_columns();

/// For people: a heading, a row as each run ends, and then histograms and losses.
std::string training_heading();
std::string training_row(const TrainingResult& result);
std::string training_summary(std::span<const TrainingResult> results);

}  // namespace gradex
