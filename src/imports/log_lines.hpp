#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/text_file.hpp"

namespace gradex {

struct LogLine {
  int number;
  std::string text;  ///< In lower case.
  std::vector<std::string> words;
  bool may_be_cut;  ///< The file ends in it, without a line end.

  bool has(std::string_view part) const { return text.find(part) != std::string::npos; }
  /// Empty unless every word is one, but for verdicts such as "Pass" at the end.
  std::vector<double> numbers() const;
};

/// Without blank lines, launchers' labels wherever they stand, and the marks of quoting and tables.
std::vector<LogLine> log_lines(const TextFile& file);

/// A finite number from 0 up.
std::optional<double> figure_in(std::string_view word);

}  // namespace gradex
