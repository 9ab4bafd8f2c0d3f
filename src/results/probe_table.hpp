#pragma once

#include <span>
#include <string>

#include "results/probe_result.hpp"

namespace gradex {

/// The records of one part of a probe, for people. With `slow_links`, bandwidths are in MB/s.
std::string probe_text(ProbePart part, std::span<const Record> records, bool slow_links);

}  // namespace gradex
