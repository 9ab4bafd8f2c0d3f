#pragma once

#include "records/training_result.hpp"

namespace gradex::measure {

/// These format a heading, a row as each run ends, and finally the histograms and losses.
std::string training_heading();
std::string training_row(const records::TrainingResult& result);
std::string training_summary(std::span<const records::TrainingResult> results);

}  // namespace gradex::measure
