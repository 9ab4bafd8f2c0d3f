#include "comm/reduce/kernels.hpp"

#include <array>
#include <cmath>
#include <cstring>
#include <numeric>

#include "comm/reduce/data_type.hpp"
#include "core/random.hpp"
#include "support/checks.hpp"

namespace gradex::test {
namespace {

/// A 16-bit format by its definition, with none of the kernels' bit tricks.
struct Reference {
  DataType type;
  int fraction_bits;

  int bias() const { return (1 << (14 - fraction_bits)) - 1; }

  double decode(std::uint16_t bits) const {
    const int exponent = (bits & 0x7fff) >> fraction_bits;
    const int fraction = bits & ((1 << fraction_bits) - 1);
    const int leading = exponent == 0 ? 0 : 1 << fraction_bits;
    double size = std::ldexp(leading + fraction, std::max(exponent, 1) - bias() - fraction_bits);
    if (exponent == 2 * bias() + 1) size = fraction == 0 ? INFINITY : NAN;
    return bits >= 0x8000 ? -size : size;
  }

  double round(double value) const {
    if (!std::isfinite(value) || value == 0) return value;
    const int place = std::max(std::ilogb(value), 1 - bias()) - fraction_bits;
    const double rounded = std::ldexp(std::nearbyint(std::ldexp(value, -place)), place);
    return std::abs(rounded) >= std::ldexp(2, bias()) ? std::copysign(INFINITY, value) : rounded;
  }
};

bool same(double a, double b) {
  return (std::isnan(a) && std::isnan(b)) || (a == b && std::signbit(a) == std::signbit(b));
}

template <class T>
std::vector<T> sum_of(DataType type, const std::vector<std::vector<T>>& operands) {
  std::vector<const std::byte*> sources;
  sources.reserve(operands.size());
  for (const auto& operand : operands) sources.push_back(std::as_bytes(std::span{operand}).data());
  std::vector<T> total(operands.front().size());
  comm::sum(type, sources, std::array{std::as_writable_bytes(std::span{total}).data()},
            total.size());
  return total;
}

class EveryInstructionSet : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    comm::use_instruction_set(GetParam());
    ASSERT_EQ(comm::instruction_set(), GetParam());
  }
  void TearDown() override { comm::use_instruction_set(""); }
};

TEST_P(EveryInstructionSet, RoundsEverySixteenBitValueCorrectly) {
  std::vector<std::uint16_t> left(65536 + 3);
  std::iota(left.begin(), left.end(), 0);
  for (const Reference format : {Reference{DataType::f16, 10}, Reference{DataType::bf16, 7}}) {
    // Near partners make ties and cancellation common; far ones test absorption.
    for (const std::uint64_t spread : {4, 4096, 65536}) {
      Random random{spread};
      std::vector<std::uint16_t> right = left;
      for (auto& bits : right) bits = static_cast<std::uint16_t>(bits + random.below(spread));
      const auto total = sum_of<std::uint16_t>(format.type, {left, right});
      for (std::size_t i = 0; i < left.size(); ++i) {
        const double expected = format.round(format.decode(left[i]) + format.decode(right[i]));
        ASSERT_TRUE(same(format.decode(total[i]), expected))
            << comm::data_type_names[format.type] << " bits " << left[i] << " + " << right[i];
      }
    }
  }
}

TEST_P(EveryInstructionSet, ConvertsFloatsToNearestEven) {
  EXPECT_EQ(Half::from(2049).bits, Half::from(2048).bits);
  EXPECT_EQ(static_cast<float>(Half::from(2051)), 2052);
  EXPECT_EQ(static_cast<float>(Half::from(65519)), 65504);
  EXPECT_EQ(static_cast<float>(Half::from(65520)), INFINITY);
  EXPECT_EQ(Half::from(0x1p-25F).bits, 0);
  EXPECT_EQ(Half::from(0x1.8p-24F).bits, 2);
  EXPECT_EQ(static_cast<float>(BFloat16::from(259)), 260);
}

TEST_P(EveryInstructionSet, AddsLeftToRightAtEveryLength) {
  for (std::size_t count = 0; count < 150; ++count) {
    using Floats = std::vector<float>;
    Floats last(count);
    std::iota(last.begin(), last.end(), 1.0F);
    const std::vector operands{Floats(count, 1e8F), Floats(count, 1), Floats(count, -1e8F), last};
    EXPECT_EQ(sum_of(DataType::f32, operands), last);
  }
}

TEST_P(EveryInstructionSet, SumsAlikeWhenItPrefetches) {
  for (const std::size_t count : {0, 1000, 1100, 5003}) {
    std::vector<float> left(count);
    std::iota(left.begin(), left.end(), 1.0F);
    std::vector right(count, 0.5F);
    const std::vector<float> expected = sum_of<float>(DataType::f32, {left, right});
    std::byte* const target = std::as_writable_bytes(std::span{right}).data();
    comm::sum_uncached(
        DataType::f32,
        std::array<const std::byte*, 2>{std::as_bytes(std::span{left}).data(), target},
        std::array{target}, count);
    EXPECT_EQ(right, expected);
  }
}

TEST_P(EveryInstructionSet, KeepsDoublesAndWrapsIntegers) {
  EXPECT_THAT(sum_of<double>(DataType::f64, {{1e8}, {1e-4}}), ElementsAre(1e8 + 1e-4));
  EXPECT_THAT(sum_of<std::int32_t>(DataType::i32, {{INT32_MAX, -5}, {1, 2}}),
              ElementsAre(INT32_MIN, -3));
}

TEST_P(EveryInstructionSet, SumsThreeHundredBFloat16OnesInFloat) {
  const std::vector ones(300, std::vector{BFloat16::from(1)});
  EXPECT_EQ(static_cast<float>(sum_of(DataType::bf16, ones).front()), 300);
}

INSTANTIATE_TEST_SUITE_P(Kernels, EveryInstructionSet,
                         testing::ValuesIn(comm::available_instruction_sets()),
                         [](const auto& each) { return each.param; });

TEST(DataTypes, TakeNcclTestsSpellings) {
  EXPECT_EQ(comm::parse_data_type("float"), DataType::f32);
  EXPECT_EQ(comm::parse_data_type("Half"), DataType::f16);
  EXPECT_EQ(comm::parse_data_type("bfloat16"), DataType::bf16);
  EXPECT_THAT(error_of([] { comm::parse_data_type("int8"); }),
              HasSubstr("f32, f64, f16, bf16 or i32"));
}

}  // namespace
}  // namespace gradex::test
