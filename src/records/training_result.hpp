#pragma once

#include "records/row.hpp"

namespace gradex::records {

enum class TrainingMode { sync, bounded, async };
inline constexpr EnumNames<TrainingMode, 3> training_mode_names{"mode",
                                                                {"sync", "bounded", "async"}};
constexpr const auto& names_of(TrainingMode) { return training_mode_names; }

struct LossPoint {
  long long updates;
  double time_us;
  double loss;

  void keys(Keys& k) { GRADEX_REQUIRED(updates, time_us, loss); }
};

/// One algorithm's training in one mode. An update is one worker's gradient, applied.
struct TrainingResult : AlgorithmRow {
  static constexpr std::string_view type = "training";
  static constexpr std::string_view columns =
      "kind model algorithm mode staleness_bound ranks workers servers dtype status updates "
      "time_us "
      "updates_per_s speedup_over_sync staleness_max staleness_histogram missed_updates_max loss "
      "single_process_error verified stragglers oversubscribed reason note";

  WorkloadLabels workload;
  TrainingMode mode = TrainingMode::sync;
  int staleness_bound = 0;
  std::optional<int> servers;
  long long updates = 0;
  /// A push's staleness is the steps that its worker was ahead of the slowest one. It misses the
  /// updates that were applied between its worker's pull and itself.
  long long staleness_max = 0, missed_updates_max = 0;
  std::vector<long long> staleness_histogram, missed_updates_histogram;
  std::vector<LossPoint> curve;
  std::optional<double> speedup_over_sync, single_process_error;

  double updates_per_s() const { return 1e6 * static_cast<double>(updates) / time_us.median; }

  void keys(Keys& k) {
    GRADEX_REQUIRED(algorithm, mode);
    Row::keys(k);
    if (mode == TrainingMode::bounded) GRADEX_KEYS(staleness_bound);
    GRADEX_KEYS(dtype, servers);
    workload.keys(k);
    placement.keys(k);
    if (!ok()) return;
    time_keys(k, "time_us", time_us);
    int workers = this->workers();
    double updates_per_s = this->updates_per_s();
    GRADEX_REQUIRED(updates);
    GRADEX_KEYS(updates_per_s, workers, dedicated_servers, staleness_max, staleness_histogram,
                missed_updates_max, missed_updates_histogram, speedup_over_sync, chosen,
                single_process_error, note);
    if (k.when(!curve.empty())) GRADEX_KEYS(curve);
    if (!curve.empty()) k("loss", curve.back().loss);
  }
};

}  // namespace gradex::records
