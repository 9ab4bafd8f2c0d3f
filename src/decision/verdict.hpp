#pragma once

#include <string>
#include <vector>

#include "decision/candidate.hpp"
#include "decision/quotes.hpp"

namespace gradex {

/// The `candidate` records, best first, and then the `verdict`. Refuses candidates that did not do
/// the same work. The economics must have an accelerator's price.
std::vector<Record> decide(std::vector<Candidate> candidates, const Economics& economics);

}  // namespace gradex
