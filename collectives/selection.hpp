#pragma once

#include <compare>
#include <span>
#include <string>
#include <vector>

#include "collectives/algorithm.hpp"
#include "core/text_file.hpp"
#include "core/units.hpp"

namespace gradex::comm {

/// A tuning rule applies only to jobs of the shape that was measured.
struct JobShape {
  Collective collective;
  int ranks;
  int nodes;
  int groups;

  auto operator<=>(const JobShape&) const = default;  // NOLINT(modernize-use-nullptr): spurious.
};

struct SelectionRule {
  JobShape shape;
  std::size_t from_bytes;
  std::size_t to_bytes;  ///< Inclusive.
  const Algorithm* algorithm;
};

/// A tuning table: measured choices of algorithm, which `auto` prefers to its built-in rule.
class SelectionTable {
 public:
  static constexpr std::size_t max_file_bytes = MiB;

  explicit SelectionTable(const TextFile& file);
  /// The CSV that the constructor reads.
  static std::string text_of(std::span<const SelectionRule> rules);

  const std::string& name() const { return name_; }
  /// Returns null if no rule applies. A rule for another number of groups applies if its algorithm
  /// does not use groups.
  const Algorithm* find(const JobShape& shape, std::size_t bytes) const;
  /// The rules for this job size, as rows of the CSV.
  std::vector<std::string> rules_for(int ranks, int nodes) const;

 private:
  void add(const SelectionRule& rule);

  std::string name_;
  std::vector<SelectionRule> rules_;
};

}  // namespace gradex::comm
