// Results are checked exactly. Inputs are small positive integers that vary by rank, index and
// iteration, so their sums are exact in any order, and a lost, duplicated, misplaced or stale
// contribution changes the result. If the sum over all ranks would leave the type's exact range
// (beyond 64 ranks for bf16), only every k-th rank contributes to an element, and k neighbouring
// elements or iterations cover all ranks.

#include "measure/harness/check_values.hpp"

#include <fmt/format.h>

#include <cstring>

#include "comm/reduce/data_type.hpp"
#include "core/random.hpp"

namespace gradex::measure {
namespace {

/// Buffers are tiled from a table this long, each tile from another starting point, so that filling
/// and checking run at the speed of memcpy and memcmp.
constexpr std::size_t period = 4093;

template <class ValueAt>
std::vector<std::byte> table_of(DataType type, const ValueAt& value_at) {
  const std::size_t bytes = period * comm::size_of(type);
  std::vector<std::byte> table(2 * bytes);
  for (std::size_t i = 0; i < period; ++i) {
    comm::store_element(type, static_cast<float>(value_at(i)), &table[i * comm::size_of(type)]);
  }
  std::memcpy(&table[bytes], table.data(), bytes);
  return table;
}

}  // namespace

CheckValues::CheckValues(const comm::Problem& problem, int rank, DataType type)
    : collective_{problem.collective},
      rank_{rank},
      ranks_{problem.ranks()},
      root_{problem.root},
      gets_result_{problem.is_worker(rank)},
      type_{type} {
  const int operands = sums() ? std::min(ranks_, comm::exact_up_to(type) / 4) : 1;
  const auto stride = static_cast<std::size_t>(ceil_div(ranks_, operands));
  const auto value = [&, largest = comm::exact_up_to(type) / operands](int of_rank, std::size_t i) {
    if (sums() && (of_rank + i) % stride != 0) return 0;
    return 1 + static_cast<int>(mix64(of_rank * period + i) % largest);
  };
  inputs_ = table_of(type, [&](std::size_t i) { return value(sums() ? rank : 0, i); });
  expected_ = !sums() ? inputs_ : table_of(type, [&](std::size_t i) {
    int total = 0;
    for (int worker = 0; worker < ranks_; ++worker) {
      if (problem.is_worker(worker)) total += value(worker, i);
    }
    return total;
  });
}

bool CheckValues::sums() const {
  return collective_ == comm::Collective::allreduce ||
         collective_ == comm::Collective::reduce_scatter;
}

template <class Visit>
void CheckValues::for_each_tile(const std::vector<std::byte>& table, int origin, ElementRange range,
                                std::uint64_t iteration, const Visit& visit) const {
  // Summed values must line up on all ranks. Copied values get an offset per rank, so they differ.
  const std::uint64_t shift = iteration + (sums() ? 0 : 131 * origin);
  const std::size_t element = comm::size_of(type_);
  for (std::size_t i = range.first; i < range.end();) {
    const std::size_t length = std::min(period - i % period, range.end() - i);
    const std::size_t start = (mix64(i / period) % period + shift + i) % period;
    visit((i - range.first) * element, &table[start * element], length * element);
    i += length;
  }
}

void CheckValues::fill(std::byte* buffer, std::size_t count, std::uint64_t iteration) const {
  for_each_tile(inputs_, rank_, {0, count}, iteration,
                [&](std::size_t offset, const std::byte* values, std::size_t bytes) {
                  std::memcpy(buffer + offset, values, bytes);
                });
}

std::optional<std::string> CheckValues::mismatch(const std::byte* buffer, std::size_t count,
                                                 std::uint64_t iteration, bool at_front) const {
  const std::size_t element = comm::size_of(type_);
  std::optional<std::string> found;
  // The elements from `first` must equal `range` of the sequence of `origin`.
  const auto compare = [&](std::size_t first, int origin, ElementRange range) {
    for_each_tile(expected_, origin, range, iteration,
                  [&](std::size_t offset, const std::byte* values, std::size_t bytes) {
                    const std::byte* got = buffer + first * element + offset;
                    if (found || std::memcmp(got, values, bytes) == 0) return;
                    const std::size_t at =
                        (std::mismatch(got, got + bytes, values).first - got) / element;
                    found = fmt::format("rank {} holds {} at index {}, where {} is right", rank_,
                                        comm::load_element(type_, got + at * element),
                                        first + offset / element + at,
                                        comm::load_element(type_, values + at * element));
                  });
  };

  const ElementRange whole{0, count};
  const ElementRange mine = whole.part(rank_, ranks_);
  if (!comm::has_block_per_rank(collective_)) {
    if (gets_result_) compare(0, root_, whole);
  } else if (collective_ == comm::Collective::reduce_scatter) {
    compare(at_front ? 0 : mine.first, rank_, mine);
  } else {
    for (int origin = 0; origin < ranks_; ++origin) {
      const ElementRange theirs = whole.part(origin, ranks_);
      compare(theirs.first, origin, collective_ == comm::Collective::alltoall ? mine : theirs);
    }
  }
  return found;
}

}  // namespace gradex::measure
