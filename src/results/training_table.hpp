#pragma once

#include "results/training_result.hpp"

namespace gradex {

/// For people: a heading, a row as each run ends, and then histograms and losses.
std::string training_heading();
std::string training_row(const TrainingResult& result);
std::string training_summary(std::span<const TrainingResult> results);

}  // namespace gradex
