#pragma once

#include <set>

#include "cli/command.hpp"
#include "decision/quotes.hpp"
#include "decision/search.hpp"
#include "results/result_file.hpp"

namespace gradex {

/// Turns each of `compare`'s quotes into a candidate, as its flags ask.
class Assessor {
 public:
  /// `files` are the result files that have been read already, by path.
  Assessor(const Arguments& arguments, Economics& economics,
           std::map<std::string, ResultFile> files);

  /// All that is quick, so that a slip in the last quote does not wait for the first one's search.
  void prepare(const Quote& quote);
  Candidate assess(const Quote& quote);

  bool used_example_prices() const { return used_example_prices_; }

 private:
  Prices prices_for(const Quote& quote);
  Workload workload_on(int ranks) const;
  Candidate from_file(const Quote& quote) const;
  Candidate on_fabric(const Quote& quote);

  const Arguments& arguments_;
  Economics& economics_;
  std::map<std::string, ResultFile> files_;
  Machine machine_;
  WorkloadRequest request_;
  std::map<std::string, Fabric> fabrics_;
  std::map<std::string, Machine> machines_;
  std::map<std::string, double> costs_;
  std::set<double> rates_at_one_price_;
  std::string first_name_;
  int ranks_ = 0;
  std::optional<Workload> workload_;
  std::vector<Program> stages_;
  bool used_example_prices_ = false;
};

}  // namespace gradex
