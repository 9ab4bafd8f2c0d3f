#pragma once

#include <string>
#include <vector>

#include "results/record.hpp"
#include "support/process.hpp"

namespace gradex::test {

/// Runs the built program as one process. `arguments` go through the shell.
Outcome gradex(const std::string& arguments);

/// The records of one type in JSON Lines text. Throws on a line that is not JSON.
std::vector<Record> records_of(const std::string& json_lines, std::string_view type);

std::size_t widest_line(const std::string& text);
std::size_t occurrences(const std::string& text, std::string_view part);

}  // namespace gradex::test
