#include "results/csv.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/text.hpp"

namespace gradex {
namespace {

std::string quoted_if_needed(const std::string& text) {
  if (text.find_first_of(",;\"\t\r\n") == std::string::npos) return text;
  std::string result = "\"";
  for (const char c : text) result.append(c == '"' ? 2 : 1, c);
  return result + '"';
}

std::string cell(const Record& value) {
  if (value.is_null()) return "";
  if (!value.is_string()) return quoted_if_needed(std::string{trim(to_json_line(value))});
  const auto& text = value.get_ref<const std::string&>();
  const bool formula = trim(text).find_first_of("=+-@") == 0;
  return quoted_if_needed(formula ? "'" + text : text);
}

}  // namespace

std::string CsvLayout::header() const { return fmt::format("{}\n", fmt::join(columns, ",")); }

std::string CsvLayout::row(const Record& values) const {
  if (values.at("record") != record) return "";
  std::vector<std::string> cells;
  cells.reserve(columns.size());
  for (const std::string& column : columns) {
    Record value = values.value(column.substr(0, column.find('.')), Record{});
    if (value.is_object() && column.find('.') != npos)
      value = value.value(column.substr(column.find('.') + 1), Record{});
    cells.push_back(cell(value));
  }
  return fmt::format("{}\n", fmt::join(cells, ","));
}

}  // namespace gradex
