#pragma once

#include <map>
#include <set>
#include <string>

#include "acceptance/figures.hpp"
#include "results/result_file.hpp"

namespace gradex {

/// Earlier times that later ones are held to.
class Baseline {
 public:
  /// Of rows that measured the same thing, the last one counts.
  void add(const ResultFile& file);
  bool covers(const std::string& command) const { return commands_.contains(command); }

  /// A row misses if the whole of its interval is slower than the baseline's by over `tolerance`,
  /// a share. So does a run of which no row has a baseline.
  void judge(std::span<const JudgedRow> rows, double tolerance, Judgement& verdict) const;

 private:
  struct Earlier {
    std::string file;
    Summary time_us;
  };

  std::map<std::string, Earlier> by_identity_;
  std::set<std::string> commands_;
};

}  // namespace gradex
