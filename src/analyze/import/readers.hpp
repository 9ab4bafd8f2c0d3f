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
  /// Called where the tool's output ends.
  virtual void finish() = 0;
};

std::unique_ptr<LogReader> osu_reader(LogBuilder& log);
std::unique_ptr<LogReader> imb_reader(LogBuilder& log);
std::unique_ptr<LogReader> nccl_reader(LogBuilder& log);
std::unique_ptr<LogReader> perftest_reader(LogBuilder& log);

bool is_nccl_json(const TextFile& file);
void read_nccl_json(const TextFile& file, LogBuilder& log);

/// Returns false if the file has no heading with the columns bytes and time_us.
bool read_csv(const TextFile& file, LogBuilder& log);

}  // namespace gradex::analyze
