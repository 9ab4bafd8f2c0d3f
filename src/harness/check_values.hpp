#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/ranges.hpp"
#include "gradex/element.hpp"
#include "schedule/problem.hpp"

namespace gradex {

/// The values that one rank feeds to a collective, and those that it must get back.
///
/// They are small positive whole numbers that vary by rank, index and turn, and whose sums are
/// exact in any order. So every comparison is exact, and a lost, doubled, misplaced or stale
/// contribution shows. Where all ranks together would pass the type's exact range (64 ranks for
/// bf16), each element takes only every k-th rank, and k neighbouring elements or turns cover them
/// all.
class CheckValues {
 public:
  CheckValues(const Problem& problem, int rank, DataType type);

  void fill(std::byte* buffer, std::size_t count, std::uint64_t turn) const;

  /// Describes the first wrong element. `at_front` is where MPI leaves a reduce-scatter's result.
  std::optional<std::string> mismatch(const std::byte* buffer, std::size_t count,
                                      std::uint64_t turn, bool at_front = false) const;

 private:
  /// Calls `visit(offset, values, bytes)` along `range` of the sequence that `origin` draws from
  /// `table`, with offsets in bytes from the range's start.
  template <class Visit>
  void along(const std::vector<std::byte>& table, int origin, ElementRange range,
             std::uint64_t turn, const Visit& visit) const;

  bool sums() const;

  Collective collective_;
  int rank_;
  int ranks_;
  int root_;
  bool gets_result_;
  DataType type_;
  std::vector<std::byte> given_;
  std::vector<std::byte> expected_;
};

}  // namespace gradex
