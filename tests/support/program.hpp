#pragma once

#include <nlohmann/json.hpp>

#include <string>
#include <vector>

#include "support/process.hpp"

namespace gradex::test {

using Json = nlohmann::ordered_json;

/// Runs the built program as one process. `arguments` go through the shell.
Outcome gradex(const std::string& arguments);

/// The shell command that runs the program on `ranks` ranks. `prefix` goes before the program, as
/// `env` or `taskset` would.
std::string launch_command(int ranks, const std::string& arguments, const std::string& prefix = "");

inline Outcome launch(int ranks, const std::string& arguments, const std::string& prefix = "") {
  return shell(launch_command(ranks, arguments, prefix));
}

/// Whether the program was built with Open MPI.
bool has_open_mpi();

/// A prefix that injects one of the faults in faults.cpp.
std::string with_fault(const std::string& fault);

/// The records of one type in JSON Lines text. Throws on a line that is not JSON.
std::vector<Json> records_of(const std::string& json_lines, std::string_view type);

/// The result of one algorithm; throws if there is none.
Json row_of(const std::vector<Json>& results, const std::string& algorithm);

std::size_t widest_line(const std::string& text);
std::size_t occurrences(const std::string& text, std::string_view part);

}  // namespace gradex::test
