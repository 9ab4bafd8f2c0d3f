#pragma once

#include "records/result.hpp"
#include "records/step_result.hpp"

namespace gradex::predict {

/// These format ranked `result` or `step` records of the kind `predicted`.
std::string predicted_sweep_table(const std::vector<records::Result>& rows);
std::string predicted_step_table(const std::vector<records::StepResult>& rows);

}  // namespace gradex::predict
