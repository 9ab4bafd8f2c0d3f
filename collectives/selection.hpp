#pragma once

#include <compare>
#include <span>
#include <string>
#include <vector>

#include "collectives/algorithm.hpp"
#include "core/text_file.hpp"
#include "core/units.hpp"

namespace gradex {

/// The jobs that a measurement speaks for.
struct JobShape {
  Collective collective;
  int ranks;
  int nodes;
  int groups;

  auto operator<=>(const JobShape&) const = default;  // NOLINT(modernize-use-nullptr): it has none.
};

struct SelectionRule {
  JobShape shape;
  std::size_t from_bytes;
  std::size_t to_bytes;  ///< Included.
  const Algorithm* algorithm;
};

/// Measured choices, which `auto` prefers to its own.
class SelectionTable {
 public:
  static constexpr std::size_t most_file_bytes = MiB;

  explicit SelectionTable(const TextFile& file);
  /// The CSV that the constructor reads.
  static std::string text_of(std::span<const SelectionRule> rules);

  const std::string& name() const { return name_; }
  /// Null where the table does not say. A rule for other groups holds if its algorithm ignores
  /// them.
  const Algorithm* find(const JobShape& shape, std::size_t bytes) const;
  /// As rows of the CSV.
  std::vector<std::string> rules_for(int ranks, int nodes) const;

 private:
  void add(const SelectionRule& rule);

  std::string name_;
  std::vector<SelectionRule> rules_;
};

}  // namespace gradex
