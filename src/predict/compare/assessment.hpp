#pragma once

#include <optional>
#include <string>
#include <vector>

#include "records/decision_records.hpp"

namespace gradex::predict {

/// A candidate before it is ranked, with what the verdict needs to know besides its record.
struct Assessment : records::Candidate {
  double samples = 0;  ///< Samples per step, or zero if the step was scaled down.
  records::Conditions conditions;
  std::vector<std::string> cautions;
  std::optional<records::LoadsRecord> loads;
};

}  // namespace gradex::predict
