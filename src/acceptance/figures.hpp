#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "results/record.hpp"

namespace gradex {

/// A record that can be judged, with those of its run around it.
struct JudgedRow {
  const Record& record;
  std::span<const Record> run;
};

/// A figure, and the range that its noise allows.
struct Figure {
  double value;
  double low;
  double high;
};

/// The command that writes such records; empty for one that is not judged.
std::string command_of(const Record& record);
/// The keys of a command's records that a limit can be put on.
std::vector<std::string> figure_keys(std::string_view command);
/// Nothing where the record lacks the key.
std::optional<Figure> figure_of(const JudgedRow& row, const std::string& key);

/// The keys that say what a row measured, whichever run it is from.
Record identity_of(const Record& record);
/// "allreduce by ring at 1 MiB on 8 ranks".
std::string row_text(const Record& record);
/// With the unit that its key implies.
std::string figure_text(const std::string& key, double value);

/// What judging found.
struct Judgement {
  int checks = 0;
  int tables_for_other_runs = 0;
  int without_baseline = 0;
  int only_in_baseline = 0;
  std::vector<std::string> notes;  ///< What the reader should know about a baseline.
  std::vector<Record> misses;      ///< `miss` records, each with a `reason`.

  /// `facts` are further keys.
  void miss(const std::string& source, const std::string& reason,
            const Record& facts = Record::object());
};

}  // namespace gradex
