#pragma once

#include <string>
#include <vector>

#include "results/record.hpp"

namespace gradex {

/// The records of one type as rows, with the given keys as columns: "a.b" is `b` within `a`.
struct CsvLayout {
  std::string record;
  std::vector<std::string> columns;

  std::string header() const;

  /// Empty for a record of another type. Text that a spreadsheet would run as a formula gets a
  /// leading apostrophe.
  std::string row(const Record& values) const;
};

}  // namespace gradex
