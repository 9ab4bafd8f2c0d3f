#pragma once

#include <nlohmann/json.hpp>

#include <string>
#include <string_view>

namespace gradex {

/// One line of a result file. The key "record" gives its type.
using Record = nlohmann::ordered_json;

/// What every command's first line starts with: format, version, command line and time.
Record run_record(std::string_view command_line);

/// To seven significant digits: finer than any clock, and short to read.
double rounded(double value);

/// Bytes that are not UTF-8 are replaced, so a stray host or file name loses no row.
std::string to_json_line(const Record& record);

}  // namespace gradex
