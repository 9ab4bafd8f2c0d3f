#pragma once

#include <cstddef>

#include "core/names.hpp"
#include "gradex/element.hpp"

namespace gradex {

inline constexpr EnumNames<DataType, 5> data_type_names{"data type",
                                                        {"f32", "f64", "f16", "bf16", "i32"}};

/// Also takes nccl-tests' spellings, such as "float" and "bfloat16".
DataType parse_data_type(std::string_view text);

constexpr std::size_t size_of(DataType type) {
  if (type == DataType::f16 || type == DataType::bf16) return 2;
  return type == DataType::f64 ? 8 : 4;
}

/// Every whole number up to this one is exact in `type`, and in a float.
constexpr int exact_up_to(DataType type) {
  if (type == DataType::bf16) return 1 << 8;
  return type == DataType::f16 ? 1 << 11 : 1 << 24;
}

/// The precision that sums are kept in, in words.
std::string accumulation_of(DataType type);

void store_element(DataType type, float value, std::byte* element);
double load_element(DataType type, const std::byte* element);

}  // namespace gradex
