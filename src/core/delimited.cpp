#include "core/delimited.hpp"

#include <algorithm>
#include <charconv>
#include <optional>
#include <utility>

#include "core/errors.hpp"
#include "core/text.hpp"

namespace gradex {
namespace {

/// Splits a line at delimiters outside quotes and brackets, so a shape like (3, 3) is one cell.
std::vector<std::string> cells_of(std::string_view line, char delimiter) {
  std::vector<std::string> cells(1);
  bool quoted = false;
  int brackets = 0;
  for (std::size_t i = 0; i < line.size(); ++i) {
    const char c = line[i];
    if (c == '"' && quoted && line.substr(i).starts_with("\"\"")) {
      cells.back() += line[++i];
    } else if (c == '"' && (quoted || trim(cells.back()).empty() || cells.back() == "=")) {
      if (!std::exchange(quoted, !quoted)) cells.back().clear();
    } else if (c != delimiter || quoted || brackets > 0) {
      if (!quoted)
        brackets += static_cast<int>(c == '[' || c == '(') - static_cast<int>(c == ']' || c == ')');
      cells.back() += c;
    } else if (delimiter != ' ' || !cells.back().empty()) {
      cells.emplace_back();
    }
  }
  for (std::string& cell : cells) cell = std::string{trim(cell)};
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  return cells;
}

char delimiter_of(const std::vector<TextLine>& lines) {
  constexpr std::size_t sample_lines = 200;
  const auto sample = std::span{lines}.first(std::min(lines.size(), sample_lines));
  const auto rows_split_by = [&](char delimiter) {
    return std::count_if(sample.begin(), sample.end(), [&](const TextLine& line) {
      return cells_of(line.text, delimiter).size() > 1;
    });
  };
  // Commas and spaces also occur inside numbers and headings, so they are tried last.
  for (const char delimiter : {'\t', ';', '|', ',', ' '}) {
    if (2 * rows_split_by(delimiter) >= std::ssize(sample)) return delimiter;
  }
  for (const char delimiter : {'\t', ';', '|'}) {
    if (rows_split_by(delimiter) > 1) return delimiter;
  }
  return ',';
}

bool is_digits(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

std::optional<std::string> without_thousands(std::string_view text, char separator) {
  const std::vector<std::string> groups = split(text, separator);
  std::string digits;
  for (const std::string& group : groups) {
    if (!is_digits(group) || group.size() > 3 || (!digits.empty() && group.size() != 3)) return {};
    digits += group;
  }
  if (groups.size() < 2 || digits.front() == '0') return {};
  return digits;
}

std::string plain_digits(std::string_view text) {
  if (is_digits(text)) return std::string{text};
  for (const char separator : {',', '.', ' ', '\'', '_'}) {
    if (const auto digits = without_thousands(text, separator)) return *digits;
  }
  return "";
}

std::string digits_of_scientific(std::string_view text) {
  const auto mark = text.find_first_of("eE");
  std::string digits{text.substr(0, mark)};
  if (digits.size() > 1 && (digits[1] == '.' || digits[1] == ',')) digits.erase(1, 1);
  std::string_view exponent = text.substr(mark + 1);
  if (exponent.starts_with('+')) exponent.remove_prefix(1);
  if (!is_digits(digits) || !is_digits(exponent) || exponent.size() > 2) return "";
  const std::size_t length = std::stoul(std::string{exponent}) + 1;
  if (digits.size() < length) {
    fail("'{}' has lost digits to a spreadsheet's rounding; format the column as plain numbers",
         excerpt(text));
  }
  return digits.find_first_not_of('0', length) == std::string::npos ? digits.substr(0, length) : "";
}

std::string digits_of_count(std::string_view text, char delimiter) {
  if (text.find_first_of("eE") != std::string_view::npos) return digits_of_scientific(text);
  std::string whole = plain_digits(text);
  const auto point = text.find_last_of(".,");
  if (point == std::string_view::npos || point + 1 == text.size() ||
      text.find_first_not_of('0', point + 1) != std::string_view::npos ||
      text.find(text[point]) != point) {
    return whole;
  }
  // In a comma-separated file, a comma inside a number is a thousands separator.
  if (!whole.empty() && text[point] == ',' && delimiter == ',') return whole;
  if (!whole.empty()) {
    fail("'{}' could be {} or {}; save numbers without separators or decimals", text,
         text.substr(0, point), whole);
  }
  return plain_digits(text.substr(0, point));
}

}  // namespace

DelimitedTable parse_delimited(const TextFile& file) {
  std::vector<TextLine> lines = file.lines();
  std::erase_if(lines, [](const TextLine& line) {
    return line.text.starts_with('#') || lower(line.text.substr(0, 4)) == "sep=" ||
           line.text.find_first_not_of("-=+|:,;\"\t ") == std::string_view::npos;
  });
  DelimitedTable table{delimiter_of(lines), {}};
  for (auto [number, text] : lines) {
    // Restore the leading tabs that trimming removed, because they delimit empty cells.
    while (table.delimiter == '\t' && text.data() > file.text().data() &&
           *(text.data() - 1) == '\t') {
      text = {text.data() - 1, text.size() + 1};
    }
    if (table.delimiter == '|' && text.starts_with('|')) text.remove_prefix(1);
    DelimitedRow row{number, cells_of(text, table.delimiter)};
    if (!row.cells.empty()) table.rows.push_back(std::move(row));
  }
  return table;
}

std::size_t parse_count(std::string_view text, char delimiter) {
  text = trim(text);
  if (text.starts_with('\'') || text.starts_with('+')) text.remove_prefix(1);
  const std::string digits = digits_of_count(text, delimiter);
  std::size_t count = 0;
  if (std::from_chars(digits.data(), digits.data() + digits.size(), count).ec != std::errc{}) {
    fail("'{}' is not a whole number", excerpt(text));
  }
  return count;
}

}  // namespace gradex
