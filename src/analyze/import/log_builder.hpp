#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <string>

#include "analyze/import/imported_log.hpp"
#include "analyze/import/launcher.hpp"
#include "analyze/import/log_lines.hpp"
#include "core/text_file.hpp"

namespace gradex::analyze {

/// A table whose rows are about to be added.
struct TableSetup {
  ImportedTest test;  ///< Has ranks and nodes only if the tool printed them.
  JobSize inferred;   ///< From the launcher's command, or from the table's own figures.
  bool sizes_are_per_rank = false;
  /// Whether unknown ranks leave the table out with a warning, instead of refusing the log.
  bool skip_without_ranks = false;
};

/// Collects the rows and warnings of one log, and settles each table's ranks and nodes.
class LogBuilder {
 public:
  LogBuilder(const TextFile& file, const ImportOptions& options);

  const ImportOptions& options() const { return options_; }
  const TextFile& file() const { return file_; }

  /// Remembers the line if it is a launcher's command, or a part of one.
  void note_command(const LogLine& line);
  bool command_continues() const { return !command_.empty(); }
  /// The job of the last command, which describes only the one program that starts at `line`.
  JobSize take_launch(int line);

  void begin_table(TableSetup setup);
  /// Leaves out a row that has no time, unless it failed or was skipped.
  void add(ImportedRow row);
  std::size_t row_count() const { return log_.rows.size(); }
  /// Marks the rows from `first` on as failed, unless one of them already is.
  void fail_rows_from(std::size_t first);

  /// The time of one message in a stream, from its bandwidth in units of `bytes_per_us`. The rate
  /// in messages per microsecond checks it, and replaces a bandwidth that has too few digits.
  double streaming_time(int line, double bytes, PrintedNumber bandwidth, double bytes_per_us,
                        std::optional<PrintedNumber> rate);

  /// Only the first few warnings with the same `message` are kept, and the rest are counted.
  template <class... Args>
  void warn(int line, fmt::format_string<Args...> message, Args&&... args) {
    const fmt::string_view kind = message;
    if (is_shown({kind.data(), kind.size()}, line))
      add_warning(line, fmt::format(message, std::forward<Args>(args)...));
  }
  /// Warns of an error or of damage, either of which makes the run unfinished.
  template <class... Args>
  void fault(int line, fmt::format_string<Args...> message, Args&&... args) {
    warn(line, message, std::forward<Args>(args)...);
    if (log_.fault.empty()) log_.fault = log_.warnings.back();
    last_fault_line_ = std::max(last_fault_line_, line);
  }
  void warn_of_cut_row(int line) {
    fault(line, "the row is cut short or damaged, and is left out");
  }
  /// `is_cut` says that the test was about to print its rows.
  void warn_of_empty_test(int line, bool is_cut);
  void warn_of_missing_footer(int line);
  /// Marks the test that began at `first_line` as unfinished if there has been a fault since.
  void end_test(int first_line);

  ImportedLog finish();

 private:
  struct Repeats {
    std::size_t count = 0;
    std::size_t last_shown = 0;  ///< An index into the warnings.
    int last_line = 0;
  };

  bool is_shown(std::string_view kind, int line);
  void add_warning(int line, std::string_view message);
  int settle_ranks(int line);
  int settle_nodes(int line);
  void settle_table(int line);

  const TextFile& file_;
  const ImportOptions& options_;
  ImportedLog log_;
  std::map<ImportedTest, int> test_indices_;
  std::map<std::string_view, Repeats> repeats_;
  int last_fault_line_ = 0;

  std::string command_;
  std::optional<JobSize> launch_;
  bool launch_is_ambiguous_ = false;

  TableSetup table_;
  bool table_is_settled_ = false;
  bool table_has_rows_ = false;
  int test_index_ = 0;
};

}  // namespace gradex::analyze
