#pragma once

#include "records/result.hpp"
#include "records/step_result.hpp"

namespace gradex {

/// These format ranked `result` or `step` records of the kind `predicted`.
std::string predicted_sweep_table(const std::vector<Result>& rows);
std::string predicted_step_table(const std::vector<StepResult>& rows);

}  // namespace gradex
