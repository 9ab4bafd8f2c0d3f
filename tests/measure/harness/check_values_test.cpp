#include "measure/harness/check_values.hpp"

#include <array>

#include "comm/reduce/data_type.hpp"
#include "comm/reduce/kernels.hpp"
#include "support/checks.hpp"

namespace gradex::test {
namespace {

using Bytes = std::vector<std::byte>;

/// Adds every rank's values but `dropped`'s one after another, rounding each time as a ring does.
Bytes serial_sum(const std::vector<measure::CheckValues>& ranks, DataType type, std::size_t count,
                 std::uint64_t turn, int dropped = -1) {
  Bytes total(count * comm::size_of(type));
  Bytes operand = total;
  for (int rank = 0; rank < std::ssize(ranks); ++rank) {
    if (rank == dropped) continue;
    ranks[rank].fill(operand.data(), count, turn);
    comm::sum(type, std::array<const std::byte*, 2>{total.data(), operand.data()},
              std::array{total.data()}, count);
  }
  return total;
}

std::vector<measure::CheckValues> values_of(int ranks, DataType type) {
  const comm::Problem problem{comm::Collective::allreduce, Groups::consecutive(ranks, 1)};
  std::vector<measure::CheckValues> values;
  values.reserve(ranks);
  for (int rank = 0; rank < ranks; ++rank) values.emplace_back(problem, rank, type);
  return values;
}

TEST(CheckValues, ThreeHundredBFloat16RanksPassAndADroppedOneDoesNot) {
  const auto ranks = values_of(300, DataType::bf16);
  constexpr std::size_t count = 8;
  EXPECT_EQ(ranks[0].mismatch(serial_sum(ranks, DataType::bf16, count, 1).data(), count, 1),
            std::nullopt);
  for (int dropped = 0; dropped < 300; ++dropped) {
    const Bytes total = serial_sum(ranks, DataType::bf16, count, 1, dropped);
    EXPECT_NE(ranks[0].mismatch(total.data(), count, 1), std::nullopt) << dropped;
  }
}

TEST(CheckValues, NeverOverflowAnyType) {
  for (const DataType type :
       {DataType::f32, DataType::f64, DataType::f16, DataType::bf16, DataType::i32}) {
    for (const int count : {2, 16, 65}) {
      const auto ranks = values_of(count, type);
      EXPECT_EQ(ranks[1].mismatch(serial_sum(ranks, type, 9000, 3).data(), 9000, 3), std::nullopt);
    }
  }
}

TEST(CheckValues, CatchStaleAndMisplacedData) {
  const auto ranks = values_of(4, DataType::f32);
  constexpr std::size_t count = 3 * 4093;
  Bytes total = serial_sum(ranks, DataType::f32, count, 1);
  EXPECT_THAT(ranks[2].mismatch(total.data(), count, 2).value_or(""), HasSubstr("at index 0,"));
  std::copy_n(total.begin(), 4093 * 4, total.begin() + 4093 * 4);
  EXPECT_THAT(ranks[2].mismatch(total.data(), count, 1).value_or(""),
              AllOf(HasSubstr("rank 2 holds"), HasSubstr("at index 4093,")));
}

}  // namespace
}  // namespace gradex::test
