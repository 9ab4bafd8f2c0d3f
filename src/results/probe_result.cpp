#include "results/probe_result.hpp"

namespace gradex {

Record probe_record(std::string_view kind, std::string_view test, std::size_t bytes,
                    const Summary& time_us, double moved_bytes) {
  Record record{{"record", "probe"}, {"kind", kind},   {"test", test},
                {"bytes", bytes},    {"status", "ok"}, {"time_us", rounded(time_us.median)}};
  if (moved_bytes > 0) record["bandwidth_gbs"] = rounded(moved_bytes / time_us.median / 1e3);
  record.update(spread_keys(time_us));
  return record;
}

Record skipped_probe(std::string_view kind, std::string_view test, std::string_view reason) {
  return {{"record", "probe"},
          {"kind", kind},
          {"test", test},
          {"status", "skipped"},
          {"reason", reason}};
}

std::string probe_part_of(const Record& record) {
  const std::string type = record.at("record");
  if (type != "probe") return type == "finding" || type == "diagnosis" ? "pairs" : "";
  std::string test = record.at("test");
  if (test == "latency" || test == "bandwidth") return "curves";
  return test == "pair" ? "pairs" : test;
}

CsvLayout probe_columns() {
  return {"probe",
          {"kind", "test", "path", "ends", "algorithm", "background", "bytes", "status", "time_us",
           "bandwidth_gbs", "min_us", "p99_us", "ci_low_us", "ci_high_us", "iterations", "slowdown",
           "reason"}};
}

}  // namespace gradex
