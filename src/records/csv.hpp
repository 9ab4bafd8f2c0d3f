#pragma once

#include <string>

#include "records/record.hpp"

namespace gradex::records {

/// The records of one type as rows of CSV.
struct CsvLayout {
  std::string_view record;
  std::string columns;  ///< Keys, separated by spaces. "a.b" is `b` within `a`.

  std::string header() const;

  /// Empty for a record of another type. Text that a spreadsheet would run as a formula gets a
  /// leading apostrophe.
  std::string row(const Record& values) const;
};

template <RecordStruct T>
CsvLayout csv_layout() {
  return {T::type, std::string{T::columns}};
}

}  // namespace gradex::records
