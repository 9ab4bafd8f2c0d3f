#include "comm/reduce/kernels.hpp"

namespace gradex {
namespace {

template <class T>
T narrowed(float value) {
  T result{};
  comm::narrow_floats(data_type_of<T>(), &value, &result.bits, 1);
  return result;
}

template <class T>
float widened(T value) {
  float result = 0;
  comm::widen_to_floats(data_type_of<T>(), &value.bits, &result, 1);
  return result;
}

}  // namespace

Half Half::from(float value) { return narrowed<Half>(value); }
Half::operator float() const { return widened(*this); }
BFloat16 BFloat16::from(float value) { return narrowed<BFloat16>(value); }
BFloat16::operator float() const { return widened(*this); }

}  // namespace gradex
