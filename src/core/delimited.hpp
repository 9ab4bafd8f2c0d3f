#pragma once

#include <string>
#include <vector>

#include "core/text_file.hpp"

namespace gradex {

struct DelimitedRow {
  int line;
  std::vector<std::string> cells;  ///< Trimmed, without empty ones at the end.
};

/// A table as people and spreadsheets save it.
struct DelimitedTable {
  char delimiter;  ///< Comma, semicolon, tab, bar or space: whichever most rows have.
  std::vector<DelimitedRow> rows;  ///< Without empty ones, rules and '#' comments.
};

DelimitedTable parse_delimited(const TextFile& file);

/// A whole number, perhaps with thousands separators or zero decimals. Refuses one that could be
/// read two ways, or that a spreadsheet has rounded.
std::size_t parse_count(std::string_view text, char delimiter);

}  // namespace gradex
