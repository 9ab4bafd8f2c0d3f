#pragma once

#include <string>
#include <vector>

#include "decision/assessment.hpp"
#include "decision/quotes.hpp"
#include "decision/storage_limit.hpp"
#include "results/decision_text.hpp"

namespace gradex {

/// The inputs of a verdict other than the candidates.
struct PurchaseTerms {
  Economics economics;  ///< It must have an accelerator's price.
  bool example_prices = false;
  bool example_accelerator_price = false;
  int failed_links = 0;
  std::vector<StorageLimit> storage;
};

/// Ranks the candidates, best first. Refuses candidates that did not do the same work.
Decision decide(std::vector<Assessment> candidates, const PurchaseTerms& terms);

}  // namespace gradex
