#pragma once

#include <mutex>
#include <optional>
#include <string>

#include "core/names.hpp"
#include "results/csv.hpp"
#include "results/output_file.hpp"
#include "results/record.hpp"

namespace gradex {

enum class Format { table, csv, json };
inline constexpr EnumNames<Format, 3> format_names{"format", {"table", "csv", "json"}};

enum class Ending { complete, interrupted, failed };
inline constexpr EnumNames<Ending, 3> ending_names{"ending", {"complete", "interrupted", "failed"}};

struct OutputOptions {
  Format format = Format::table;    ///< Of standard output.
  std::optional<std::string> path;  ///< JSON Lines, or CSV when it ends in .csv.
  bool overwrite = false;
};

/// Where a command's findings go: standard output and the result file. Any thread may call it.
class Output {
 public:
  Output(const OutputOptions& options, CsvLayout csv);

  void record(const Record& record);

  /// For people: shown only in the table format.
  void text(std::string_view text);

  /// Writes the `end` record. Everything after the first ending is dropped.
  void end(Ending ending, std::string_view reason = {});

 private:
  void write(const Record& record);

  std::mutex mutex_;
  Format screen_format_;
  Format file_format_ = Format::json;
  CsvLayout csv_;
  std::optional<OutputFile> file_;
  bool ended_ = false;
};

}  // namespace gradex
