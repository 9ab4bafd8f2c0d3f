#pragma once

#include <string>
#include <vector>

#include "records/result.hpp"
#include "records/run_record.hpp"

namespace gradex::test {

/// A checked f32 allreduce on 4 ranks, whose interval is 5% to each side.
inline records::Result made_row(const std::string& algorithm, std::size_t bytes, double time_us,
                                const std::string& chosen = "") {
  records::Result row;
  row.algorithm = algorithm;
  row.chosen = chosen;
  row.ranks = 4;
  row.groups = 1;
  row.bytes = bytes;
  row.dtype = "f32";
  row.verified = true;
  row.time_us = {100,         time_us,        0.9 * time_us,  3 * time_us,
                 2 * time_us, 0.95 * time_us, 1.05 * time_us, 0.96};
  return row;
}

/// A whole run on one node, as JSON Lines.
inline std::string made_run(const std::vector<records::Record>& rows) {
  records::RunRecord run = records::RunRecord::starting("gradex run");
  run.nodes = 1;
  std::string text = records::Record{run}.line();
  for (const records::Record& row : rows) text += row.line();
  return text + records::Record{records::EndRecord{}}.line();
}

}  // namespace gradex::test
