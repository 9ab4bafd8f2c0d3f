#pragma once

#include <string>
#include <vector>

#include "records/result_file.hpp"

namespace gradex {

/// What one kind of record adds to the page.
struct Section {
  std::vector<std::string> verdicts;  ///< Text.
  std::string figures;                ///< Markup.
};

Section decision_section(const RecordedRun& run);
Section sweep_section(const RecordedRun& run);
/// The sweeps of several files in one figure, where they timed the same thing.
std::string side_by_side(const std::vector<RecordedRun>& runs);
Section step_section(const RecordedRun& run);
Section training_section(const RecordedRun& run);
Section storage_section(const RecordedRun& run);
Section dispatch_section(const RecordedRun& run);
Section probe_section(const RecordedRun& run);
Section loads_section(const RecordedRun& run);

}  // namespace gradex
