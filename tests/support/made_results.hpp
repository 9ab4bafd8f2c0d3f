#pragma once

#include <string>
#include <vector>

#include "results/result.hpp"

namespace gradex::test {

/// A checked f32 allreduce on 4 ranks, whose interval is 5% to each side.
inline Record made_row(const std::string& algorithm, std::size_t bytes, double time_us,
                       const std::string& chosen = "") {
  return to_record(Result{.algorithm = algorithm,
                          .ranks = 4,
                          .bytes = bytes,
                          .dtype = "f32",
                          .chosen = chosen,
                          .verified = true,
                          .time_us = {100, time_us, 0.9 * time_us, 3 * time_us, 2 * time_us,
                                      0.95 * time_us, 1.05 * time_us, 0.96},
                          .details = {{"groups", 1}}});
}

/// A whole run on one node, as JSON Lines.
inline std::string made_run(const std::vector<Record>& rows) {
  Record run = run_record("gradex run");
  run["nodes"] = 1;
  std::string text = to_json_line(run);
  for (const Record& row : rows) text += to_json_line(row);
  return text + to_json_line({{"record", "end"}, {"status", "complete"}});
}

}  // namespace gradex::test
