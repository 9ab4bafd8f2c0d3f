#include "comm/reduce/data_type.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <map>

#include "comm/reduce/kernels.hpp"
#include "core/errors.hpp"
#include "core/text.hpp"

namespace gradex::comm {
namespace {

template <class T>
void store(T value, std::byte* element) {
  std::memcpy(element, &value, sizeof value);
}

template <class T>
T load(const std::byte* element) {
  T value{};
  std::memcpy(&value, element, sizeof value);
  return value;
}

}  // namespace

DataType parse_data_type(std::string_view text) {
  using enum DataType;
  const std::map<std::string, DataType> spellings{
      {"float", f32},   {"float32", f32},   {"fp32", f32}, {"double", f64},
      {"float64", f64}, {"fp64", f64},      {"half", f16}, {"fp16", f16},
      {"float16", f16}, {"bfloat16", bf16}, {"int", i32},  {"int32", i32}};
  const auto known = spellings.find(lower(trim(text)));
  return known != spellings.end() ? known->second : data_type_names(text);
}

std::string accumulation_of(DataType type) {
  if (size_of(type) > 2) return std::string{data_type_names[type]};
  return fmt::format("f32 within a step, rounded to {} after each", data_type_names[type]);
}

void store_element(DataType type, float value, std::byte* element) {
  switch (type) {
    case DataType::f32:
      return store(value, element);
    case DataType::f64:
      return store<double>(value, element);
    case DataType::f16:
      return store(Half::from(value), element);
    case DataType::bf16:
      return store(BFloat16::from(value), element);
    case DataType::i32:
      return store(static_cast<std::int32_t>(value), element);
  }
}

double load_element(DataType type, const std::byte* element) {
  switch (type) {
    case DataType::f32:
      return load<float>(element);
    case DataType::f64:
      return load<double>(element);
    case DataType::f16:
      return static_cast<float>(load<Half>(element));
    case DataType::bf16:
      return static_cast<float>(load<BFloat16>(element));
    case DataType::i32:
      return load<std::int32_t>(element);
  }
  return 0;
}

void store_floats(DataType type, std::span<const float> values, std::byte* elements) {
  if (size_of(type) == 2) {
    narrow_floats(type, values.data(), reinterpret_cast<std::uint16_t*>(elements), values.size());
  } else if (type == DataType::f64) {
    std::copy(values.begin(), values.end(), reinterpret_cast<double*>(elements));
  } else {
    std::copy(values.begin(), values.end(), reinterpret_cast<float*>(elements));
  }
}

void load_floats(DataType type, const std::byte* elements, std::span<float> values) {
  if (size_of(type) == 2) {
    widen_to_floats(type, reinterpret_cast<const std::uint16_t*>(elements), values.data(),
                    values.size());
  } else if (type == DataType::f64) {
    std::copy_n(reinterpret_cast<const double*>(elements), values.size(), values.begin());
  } else {
    std::copy_n(reinterpret_cast<const float*>(elements), values.size(), values.begin());
  }
}

void apply_update(std::span<float> parameters, DataType type, const std::byte* gradient,
                  float factor) {
  std::array<float, 2048> tile{};
  for (std::size_t first = 0; first < parameters.size(); first += tile.size()) {
    const std::size_t count = std::min(tile.size(), parameters.size() - first);
    load_floats(type, gradient + first * size_of(type), std::span{tile}.first(count));
    for (std::size_t i = 0; i < count; ++i) parameters[first + i] += factor * tile[i];
  }
}

}  // namespace gradex::comm
