#pragma once

#include <vector>

#include "predict/compare/assessment.hpp"
#include "predict/compare/decision_table.hpp"
#include "predict/compare/quotes.hpp"
#include "predict/compare/storage_limit.hpp"

namespace gradex::predict {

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

}  // namespace gradex::predict
