#pragma once

#include <optional>
#include <string>
#include <vector>

#include "records/decision_records.hpp"

namespace gradex {

/// A candidate before it is ranked, with what the verdict needs to know besides its record.
struct Assessment : Candidate {
  double samples = 0;  ///< Samples per step, or zero if the step was scaled down.
  Conditions conditions;
  std::vector<std::string> cautions;
  std::optional<LoadsRecord> loads;
};

}  // namespace gradex
