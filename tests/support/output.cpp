#include "support/output.hpp"

#include <sstream>

namespace gradex::test {

std::vector<Json> records_of(const std::string& json_lines, std::string_view type) {
  std::vector<Json> records;
  std::istringstream lines{json_lines};
  for (std::string line; std::getline(lines, line);) {
    auto record = Json::parse(line);
    if (record.at("record").get<std::string>() == type) records.push_back(std::move(record));
  }
  return records;
}

Json row_of(const std::vector<Json>& results, const std::string& algorithm) {
  for (const Json& result : results) {
    if (result.at("algorithm") == algorithm) return result;
  }
  throw std::runtime_error{"no result for " + algorithm};
}

std::size_t widest_line(const std::string& text) {
  std::size_t widest = 0;
  std::istringstream lines{text};
  for (std::string line; std::getline(lines, line);) widest = std::max(widest, line.size());
  return widest;
}

std::size_t occurrences(const std::string& text, std::string_view part) {
  std::size_t count = 0;
  for (auto at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

}  // namespace gradex::test
