#pragma once

#include "results/record.hpp"

namespace gradex {

/// For people, from ranked `result` or `step` records of the kind `predicted`.
std::string predicted_sweep_table(const std::vector<Record>& rows);
std::string predicted_step_table(const std::vector<Record>& rows);

}  // namespace gradex
