#pragma once

#include <set>
#include <span>

#include "results/io_result.hpp"
#include "results/table.hpp"

namespace gradex {

/// The heading and the cells of an `io`, `listing` or `checkpoint` record that has figures.
std::vector<std::string> io_heading(const Record& row);
std::vector<std::string> io_cells(const Record& row);

/// "composed, cache half, capped at 500 MB/s, batch 400".
std::string io_case_text(const StorageRow& row);

/// What these rows mean, the answer first.
std::vector<std::string> io_verdict(std::span<const IoResult> rows);

/// Rows for people as the run goes, each type under its heading.
class IoTable {
 public:
  std::string rows(std::span<const Record> rows);

 private:
  std::set<std::string> headed_;
};

}  // namespace gradex
