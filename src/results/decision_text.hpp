#pragma once

#include <span>
#include <string>
#include <vector>

#include "results/decision_records.hpp"
#include "results/table.hpp"

namespace gradex {

/// A comparison's `candidate` records, best first, and its `verdict`.
struct Decision {
  std::vector<Candidate> candidates;
  VerdictRecord verdict;

  /// The answer first, and then what it rests on.
  std::vector<std::string> paragraphs() const;
  /// With a heading. The first two columns are text.
  TextTable table() const;
  /// Each candidate's step under the sensitivity checks; empty if none was made.
  TextTable sensitivity_table() const;
  /// All three for a terminal. Long names get a number, and are spelled out beneath.
  std::string page() const;
};

/// "25.3M".
std::string format_money(double amount);

}  // namespace gradex
