#pragma once

#include <set>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "analyze/accept/figures.hpp"
#include "analyze/import/import.hpp"
#include "records/result_file.hpp"

namespace gradex::analyze {

/// Earlier results against which later times are checked.
class Baseline {
 public:
  /// Takes a result file or another tool's log. Of rows that measured the same thing, the last one
  /// counts.
  void add(TextFile file, const ImportOptions& options);
  bool covers(const std::string& command) const { return commands_.contains(command); }

  /// A row misses if its whole confidence interval lies above the baseline's by more than the
  /// fraction `tolerance`. It is also a miss if no row has a baseline.
  void judge(std::span<const JudgedRow> rows, double tolerance, Judgement& verdict) const;

 private:
  /// A log is imported when it is used, since it may need the ranks of the rows that are judged.
  struct Log {
    TextFile file;
    ImportOptions options;

    records::ResultFile results(int assumed_ranks, std::vector<std::string>& warnings) const;
  };

  std::vector<std::variant<records::ResultFile, Log>> files_;
  std::set<std::string> commands_;
};

}  // namespace gradex::analyze
