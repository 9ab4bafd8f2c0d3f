#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "analyze/accept/figures.hpp"
#include "core/text_file.hpp"

namespace gradex::analyze {

/// One table of a thresholds file: limits, and the rows that they are for.
struct Threshold {
  struct Limit {
    std::string key;
    bool is_minimum;
    double value;
  };

  std::string place;
  std::string command;
  std::map<std::string, std::string> run_filter;  ///< Keys that all rows of a run share.
  std::map<std::string, std::string> row_filter;
  double scale = 1;               ///< A scaled step matches only a table with the same scale.
  std::string operation = "sum";  ///< Other reductions match only a table that names them.
  std::string buffer_location;    ///< Empty for any.
  std::size_t min_bytes = 0;
  std::size_t max_bytes = SIZE_MAX;
  std::vector<Limit> limits;

  /// Whether the row is from a run to which this table applies.
  bool concerns(const JudgedRow& row) const;
  /// Whether the table's limits are for this row.
  bool picks(const JudgedRow& row) const;
  /// A limit that no row has a figure for is a miss, and so is a row that another tool skipped.
  void judge(std::span<const JudgedRow> rows, Judgement& verdict) const;
};

std::vector<Threshold> parse_thresholds(const TextFile& file);

}  // namespace gradex::analyze
