#pragma once

#include <nlohmann/json.hpp>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "results/statistics.hpp"

namespace gradex {

inline constexpr int format_version = 1;

/// One line of a result file. The key "record" gives its type.
using Record = nlohmann::ordered_json;

/// What every command's first line starts with: format, version, command line and time.
Record run_record(std::string_view command_line);

/// To seven significant digits: finer than any clock, and short to read.
double rounded(double value);

std::optional<double> number_in(const Record& record, const char* key);

/// The keys of a time in microseconds, but for its median.
Record spread_keys(const Summary& time_us);
/// Where the record has no interval, its median stands for one.
Summary summary_from(const Record& record);
/// The key of a record's median time.
const char* time_key(const Record& record);

/// Braces would make the record itself a list.
inline std::vector<Record> only(Record record) {
  std::vector<Record> records;
  records.push_back(std::move(record));
  return records;
}

template <class Row>
std::vector<Record> to_records(const std::vector<Row>& rows) {
  std::vector<Record> records;
  records.reserve(rows.size());
  for (const Row& row : rows) records.push_back(to_record(row));
  return records;
}

template <class Row>
std::vector<Row> from_records(std::span<const Record> records, Row (*row_from)(const Record&)) {
  std::vector<Row> rows;
  rows.reserve(records.size());
  for (const Record& record : records) rows.push_back(row_from(record));
  return rows;
}

/// Bytes that are not UTF-8 are replaced, so a stray host or file name loses no row.
std::string to_json_line(const Record& record);

}  // namespace gradex
