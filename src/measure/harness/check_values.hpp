#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "comm/schedule/problem.hpp"
#include "core/ranges.hpp"
#include "gradex/element.hpp"

namespace gradex::measure {

/// The input values of a collective on one rank, and the results that it must produce.
class CheckValues {
 public:
  CheckValues(const comm::Problem& problem, int rank, DataType type);

  void fill(std::byte* buffer, std::size_t count, std::uint64_t iteration) const;

  /// Describes the first wrong element, if any. With `at_front`, a reduce-scatter's result is
  /// expected at the front of the buffer, where MPI leaves it.
  std::optional<std::string> mismatch(const std::byte* buffer, std::size_t count,
                                      std::uint64_t iteration, bool at_front = false) const;

 private:
  /// Calls `visit(offset, values, bytes)` for each tile in `range` of the values of rank `origin`.
  /// Offsets are in bytes from the start of the range.
  template <class Visit>
  void for_each_tile(const std::vector<std::byte>& table, int origin, ElementRange range,
                     std::uint64_t iteration, const Visit& visit) const;

  bool sums() const;

  comm::Collective collective_;
  int rank_;
  int ranks_;
  int root_;
  bool gets_result_;
  DataType type_;
  std::vector<std::byte> inputs_;
  std::vector<std::byte> expected_;
};

}  // namespace gradex::measure
