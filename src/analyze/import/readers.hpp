#pragma once

#include <memory>

#include "analyze/import/log_builder.hpp"
#include "analyze/import/log_lines.hpp"

namespace gradex::analyze {

/// Reads the text output of one tool.
class LogReader {
 public:
  virtual ~LogReader() = default;

  /// Whether the line is a title or heading of this tool. A reader may take note of other lines.
  virtual bool recognises(const LogLine& line) = 0;
  /// Returns whether the line was a row, which has then been imported or warned about.
  virtual bool read(const LogLine& line) = 0;
  /// Whether a line that read() did not take has a row among some other program's output.
  virtual bool hides_row(const LogLine& /*line*/) const { return false; }
  /// Called where the tool's output ends.
  virtual void finish() = 0;
};

std::unique_ptr<LogReader> osu_reader(LogBuilder& log);
std::unique_ptr<LogReader> imb_reader(LogBuilder& log);
std::unique_ptr<LogReader> nccl_reader(LogBuilder& log);
std::unique_ptr<LogReader> perftest_reader(LogBuilder& log);

bool has_nccl_json(std::string_view text);
/// Where the next JSON document of nccl-tests starts, or npos.
std::size_t find_nccl_json(std::string_view text, std::size_t from = 0);
/// Reads the document that the text starts with, and returns its length.
std::size_t read_nccl_json(std::string_view text, int first_line, LogBuilder& log);

/// Returns false if the file has no heading with the columns bytes and time_us.
bool read_csv(const TextFile& file, LogBuilder& log);

}  // namespace gradex::analyze
