#pragma once

#include <string>
#include <vector>

#include "core/text_file.hpp"

namespace gradex {

struct DelimitedRow {
  int line;
  std::vector<std::string> cells;  ///< Cells are trimmed, and trailing empty ones are dropped.
};

/// A table from a CSV file or a similar text file, typed by hand or saved by a spreadsheet.
struct DelimitedTable {
  char delimiter;  ///< The comma, semicolon, tab, bar or space that splits most rows.
  std::vector<DelimitedRow> rows;  ///< Blank lines, rulers and '#' comments are skipped.
};

DelimitedTable parse_delimited(const TextFile& file);

/// Parses a whole number, which may have thousands separators or a fraction of zeros. Throws if the
/// text is ambiguous, or if a spreadsheet has rounded it.
std::size_t parse_count(std::string_view text, char delimiter);

}  // namespace gradex
