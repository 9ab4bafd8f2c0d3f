#include "records/csv.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <algorithm>

#include "core/text.hpp"

namespace gradex::records {
namespace {

std::string quoted_if_needed(const std::string& text) {
  if (text.find_first_of(",;\"\t\r\n") == std::string::npos) return text;
  std::string result = "\"";
  for (const char c : text) result.append(c == '"' ? 2 : 1, c);
  return result + '"';
}

std::string cell(const Json& value) {
  if (value.is_null()) return "";
  if (!value.is_string()) return quoted_if_needed(json_text(value));
  const auto& text = value.get_ref<const std::string&>();
  const bool formula = trim(text).find_first_of("=+-@") == 0;
  return quoted_if_needed(formula ? "'" + text : text);
}

}  // namespace

std::string CsvLayout::header() const {
  return fmt::format("{}\n", fmt::join(split(columns, ' '), ","));
}

std::string CsvLayout::row(const Record& values) const {
  if (values.type() != record) return "";
  std::vector<std::string> cells = split(columns, ' ');
  for (std::string& column : cells) {
    std::replace(column.begin(), column.end(), '.', '/');
    const Json::json_pointer key{"/" + column};
    column = values.json().contains(key) ? cell(values.json().at(key)) : "";
  }
  return fmt::format("{}\n", fmt::join(cells, ","));
}

}  // namespace gradex::records
