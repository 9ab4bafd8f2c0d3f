#pragma once

#include <set>
#include <span>

#include "results/csv.hpp"

namespace gradex {

/// For records of `type`: "io", "listing" or "checkpoint". The same for the rest.
CsvLayout io_columns(const std::string& type);
std::vector<std::string> io_heading(const std::string& type);
std::vector<std::string> io_cells(const Record& row);

/// "composed, cache half, capped at 500 MB/s, batch 400".
std::string io_case_text(const Record& row);

/// "500 MB/s", as storage is sold.
std::string format_byte_rate(double bytes_per_second);

/// What the `io` records among these mean, the answer first.
std::vector<std::string> io_verdict(std::span<const Record> rows);

/// Rows for people as the run goes, each type under its heading.
class IoTable {
 public:
  std::string rows(std::span<const Record> rows);

 private:
  std::set<std::string> headed_;
};

}  // namespace gradex
