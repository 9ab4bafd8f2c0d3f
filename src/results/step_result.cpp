#include "results/step_result.hpp"

#include <algorithm>

namespace gradex {

double StepResult::exposed_us() const { return std::max(time_us.median - compute_us.median, 0.0); }

double StepResult::hidden() const {
  return exchange_us.median > 0 ? std::max(1 - exposed_us() / exchange_us.median, 0.0) : 0;
}

double StepResult::efficiency() const {
  return time_us.mean > 0 ? work_us / time_us.mean * workers() / ranks : 0;
}

void rank_steps(std::vector<StepResult>& results, std::string_view baseline) {
  std::vector<Result> ranked(results.begin(), results.end());
  rank_results(ranked, baseline);
  const std::vector<StepResult> unranked = results;
  for (std::size_t i = 0; i < ranked.size(); ++i) {
    results[i] = *std::find_if(unranked.begin(), unranked.end(), [&](const StepResult& result) {
      return result.algorithm == ranked[i].algorithm;
    });
    static_cast<Result&>(results[i]) = ranked[i];
  }
}

Record to_record(const StepResult& result) {
  Record rest = to_record(static_cast<const Result&>(result));
  for (const char* of_a_sweep :
       {"record", "collective", "bytes", "time_us", "algbw_gbs", "busbw_gbs"}) {
    rest.erase(of_a_sweep);
  }
  Record record{{"record", "step"},
                {"kind", result.kind},
                {"algorithm", result.algorithm},
                {"ranks", result.ranks},
                {"bucket_cap_bytes", result.bucket_cap}};
  if (result.status == Status::ok) {
    record.update({{"step_us", rounded(result.time_us.median)},
                   {"compute_us", rounded(result.compute_us.median)},
                   {"exchange_us", rounded(result.exchange_us.median)},
                   {"exposed_us", rounded(result.exposed_us())},
                   {"hidden", rounded(result.hidden())},
                   {"work_us", rounded(result.work_us)},
                   {"scaling_efficiency", rounded(result.efficiency())},
                   {"mean_us", rounded(result.time_us.mean)},
                   {"mean_margin_us", rounded(result.time_us.mean_margin)}});
    if (result.samples > 0)
      record["samples_per_s"] = rounded(1e6 * result.samples / result.time_us.mean);
    if (result.wire_error) record["wire_error"] = rounded(*result.wire_error);
  }
  record.update(rest);
  return record;
}

StepResult step_result_from(const Record& record) {
  StepResult result{result_from(record), record.at("bucket_cap_bytes")};
  result.compute_us.median = record.value("compute_us", 0.0);
  result.exchange_us.median = record.value("exchange_us", 0.0);
  result.work_us = record.value("work_us", 0.0);
  result.samples = record.value("samples_per_s", 0.0) * result.time_us.mean / 1e6;
  result.wire_error = number_in(record, "wire_error");
  return result;
}

CsvLayout step_columns() {
  return {"step",
          {"kind",
           "model",
           "layout",
           "algorithm",
           "ranks",
           "dtype",
           "bucket_cap_bytes",
           "status",
           "step_us",
           "compute_us",
           "exchange_us",
           "exposed_us",
           "hidden",
           "scaling_efficiency",
           "samples_per_s",
           "min_us",
           "p99_us",
           "ci_low_us",
           "ci_high_us",
           "iterations",
           "speedup",
           "standing",
           "verified",
           "wire_error",
           "chosen",
           "workers",
           "compute_kind",
           "progress",
           "scale",
           "pooled",
           "fabric",
           "mapping",
           "max_link_bytes",
           "oversubscribed",
           "reason",
           "note"}};
}

}  // namespace gradex
