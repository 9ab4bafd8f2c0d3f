// Reads what a command printed or wrote.
#pragma once

#include <nlohmann/json.hpp>

#include <string>
#include <vector>

namespace gradex::test {

using Json = nlohmann::ordered_json;

/// The records of one type in JSON Lines text. Throws on a line that is not JSON.
std::vector<Json> records_of(const std::string& json_lines, std::string_view type);

/// The result of one algorithm; throws if there is none.
Json row_of(const std::vector<Json>& results, const std::string& algorithm);

std::size_t widest_line(const std::string& text);
std::size_t occurrences(const std::string& text, std::string_view part);

}  // namespace gradex::test
