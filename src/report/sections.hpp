#pragma once

#include <string>
#include <vector>

#include "results/record.hpp"

namespace gradex {

/// The records of one run.
struct RunRecords {
  std::string file;
  Record run;
  std::vector<Record> records;

  /// Those of a type that hold figures.
  std::vector<Record> of(std::string_view type) const;
};

/// What one kind of record adds to the page.
struct Section {
  std::vector<std::string> verdicts;  ///< Text.
  std::string figures;                ///< Markup.
};

Section decision_section(const RunRecords& run);
Section sweep_section(const RunRecords& run);
/// The sweeps of several files in one figure, where they timed the same thing.
std::string side_by_side(const std::vector<RunRecords>& runs);
Section step_section(const RunRecords& run);
Section training_section(const RunRecords& run);
Section storage_section(const RunRecords& run);
Section dispatch_section(const RunRecords& run);
Section probe_section(const RunRecords& run);
Section loads_section(const RunRecords& run);

}  // namespace gradex
