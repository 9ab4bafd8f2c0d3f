// The records of `gradex io`.
#pragma once

#include "records/row.hpp"

namespace gradex::records {

/// What the rows of all strategies share.
struct StorageRow : Row {
  std::string strategy, mode, cache, page_cache;
  DataLabels data;
  std::optional<int> readers;
  std::optional<double> bandwidth_cap_gbs;
  WorkloadLabels training;

  void keys(Keys& k) {
    GRADEX_REQUIRED(strategy);
    Row::keys(k);
    data.keys(k);
    training.keys(k);
    GRADEX_KEYS(mode, cache, page_cache, readers);
    if (k.when(readers.has_value())) GRADEX_KEYS_AS(Keys::always, bandwidth_cap_gbs);
  }
};

/// Training steps that are fed by one strategy.
struct IoResult : StorageRow {
  static constexpr std::string_view type = "io";
  static constexpr std::string_view columns =
      "kind strategy backend ranks status first_byte_us method workload samples sample_bytes cache "
      "cached_share bandwidth_cap_gbs batch readers samples_per_s accelerator_utilization bound "
      "step_us work_us input_wait_us exposed_us storage_step_us read_samples_per_s read_gbs "
      "needed_gbs page_cache packing_us verified reason";

  std::string workload, algorithm, dtype, method, bound;
  int prefetch = 0, epochs = 0;
  double samples_per_s = 0, accelerator_utilization = 0, passing_utilization = 0;
  bool passes = false;
  double step_us = 0, input_wait_us = 0, exposed_us = 0, storage_step_us = 0;
  double min_us = 0, ci_low_us = 0, ci_high_us = 0, mean_margin_us = 0;
  double cached_share = 0, read_samples_per_s = 0, read_gbs = 0, read_cpu_share = 0;
  std::size_t iterations = 0, requests = 0, storage_bytes = 0, retries = 0;
  std::optional<double> needed_gbs, packing_us;
  std::optional<std::size_t> packing_requests, packing_bytes;

  void keys(Keys& k) {
    StorageRow::keys(k);
    if (!ok()) return;
    GRADEX_REQUIRED(cached_share, read_samples_per_s);
    GRADEX_KEYS(workload, algorithm, dtype, prefetch, method, epochs, samples_per_s,
                accelerator_utilization, passing_utilization, passes, bound, step_us, input_wait_us,
                exposed_us, storage_step_us, min_us, ci_low_us, ci_high_us, mean_margin_us,
                iterations, read_gbs, read_cpu_share, requests, storage_bytes, retries, needed_gbs,
                packing_us, packing_requests, packing_bytes);
  }
};

struct ListingResult : StorageRow {
  static constexpr std::string_view type = "listing";
  static constexpr std::string_view columns =
      "kind strategy backend ranks status first_byte_us mode workers keys pages time_us keys_per_s "
      "speedup verified reason";

  int workers = 0;
  std::size_t objects = 0, pages = 0, iterations = 0;
  double time_us = 0, keys_per_s = 0, speedup = 0;

  void keys(Keys& k) {
    StorageRow::keys(k);
    if (!ok()) return;
    k("keys", objects);
    GRADEX_REQUIRED(time_us);
    GRADEX_KEYS(workers, pages, iterations, keys_per_s, speedup);
  }
};

struct CheckpointResult : StorageRow {
  static constexpr std::string_view type = "checkpoint";
  static constexpr std::string_view columns =
      "kind strategy backend ranks status first_byte_us mode bytes bandwidth_cap_gbs time_us "
      "bandwidth_gbs generation page_cache verified reason";

  std::size_t bytes = 0, generation = 0;
  double time_us = 0, bandwidth_gbs = 0;
  bool earlier_verified = false;

  void keys(Keys& k) {
    StorageRow::keys(k);
    if (!ok()) return;
    GRADEX_REQUIRED(time_us);
    GRADEX_KEYS(bytes, bandwidth_gbs, generation, earlier_verified);
  }
};

/// How the data set was prepared.
struct DatasetRecord {
  static constexpr std::string_view type = "dataset";
  std::string preparation;
  double time_us;

  void keys(Keys& k) { GRADEX_KEYS(preparation, time_us); }
};

}  // namespace gradex::records
