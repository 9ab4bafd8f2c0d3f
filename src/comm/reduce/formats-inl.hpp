// Loads each element type into the SIMD vectors in which it is added, and stores it back. Highway
// includes this file once per instruction set, which is why the include guard toggles.
//
// Highway 1.0 truncates when it converts to bf16, and to f16 on CPUs without an instruction for it.
// This file rounds explicitly, so that every instruction set gives the same bits.
#if defined(GRADEX_FORMATS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef GRADEX_FORMATS_INL
#undef GRADEX_FORMATS_INL
#else
#define GRADEX_FORMATS_INL
#endif

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace gradex::comm::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <class T>
struct PlainFormat {
  using Stored = T;
  using Wide = T;

  template <class D>
  static HWY_INLINE hn::Vec<D> load(D d, const T* from) {
    return hn::LoadU(d, from);
  }
  template <class D>
  static HWY_INLINE void store(hn::Vec<D> value, D d, T* to) {
    hn::StoreU(value, d, to);
  }
};

template <class D>
HWY_INLINE auto load_bits(D /*d*/, const std::uint16_t* from) {
  return hn::PromoteTo(hn::RebindToUnsigned<D>{}, hn::LoadU(hn::Rebind<std::uint16_t, D>{}, from));
}

template <class Bits, class D>
HWY_INLINE void store_bits(Bits bits, D /*d*/, std::uint16_t* to) {
  const hn::Rebind<std::uint16_t, D> d16;
  hn::StoreU(hn::DemoteTo(d16, hn::BitCast(hn::RebindToSigned<D>{}, bits)), d16, to);
}

/// Drops the lowest `Shift` bits, rounding to nearest even.
template <int Shift, class D>
HWY_INLINE hn::Vec<D> round_off(D du, hn::Vec<D> bits) {
  const auto odd = hn::And(hn::ShiftRight<Shift>(bits), hn::Set(du, 1));
  return hn::ShiftRight<Shift>(hn::Add(hn::Add(bits, odd), hn::Set(du, (1U << (Shift - 1)) - 1)));
}

struct BFloat16Format {
  using Stored = std::uint16_t;
  using Wide = float;

  template <class D>
  static HWY_INLINE hn::Vec<D> load(D d, const Stored* from) {
    return hn::BitCast(d, hn::ShiftLeft<16>(load_bits(d, from)));
  }
  template <class D>
  static HWY_INLINE void store(hn::Vec<D> value, D d, Stored* to) {
    const hn::RebindToUnsigned<D> du;
    const auto bits = hn::BitCast(du, value);
    const auto quiet_nan = hn::Or(hn::ShiftRight<16>(bits), hn::Set(du, 0x40));
    const auto is_nan = hn::RebindMask(du, hn::IsNaN(value));
    store_bits(hn::IfThenElse(is_nan, quiet_nan, round_off<16>(du, bits)), d, to);
  }
};

struct HalfFormat {
  using Stored = std::uint16_t;
  using Wide = float;

#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2 && !defined(HWY_DISABLE_F16C)
  template <class D>
  static HWY_INLINE hn::Vec<D> load(D d, const Stored* from) {
    const auto bits = hn::LoadU(hn::Rebind<Stored, D>{}, from);
    return hn::PromoteTo(d, hn::BitCast(hn::Rebind<hwy::float16_t, D>{}, bits));
  }
  template <class D>
  static HWY_INLINE void store(hn::Vec<D> value, D /*d*/, Stored* to) {
    const hn::Rebind<Stored, D> d16;
    hn::StoreU(hn::BitCast(d16, hn::DemoteTo(hn::Rebind<hwy::float16_t, D>{}, value)), d16, to);
  }
#else
  static constexpr std::uint32_t bias_gap = (127 - 15) << 23;

  template <class D>
  static HWY_INLINE hn::Vec<D> load(D d, const Stored* from) {
    const hn::RebindToUnsigned<D> du;
    const auto bits = load_bits(d, from);
    const auto magnitude = hn::And(bits, hn::Set(du, 0x7fff));
    const auto normal = hn::Add(hn::ShiftLeft<13>(magnitude), hn::Set(du, bias_gap));
    const auto special = hn::Add(normal, hn::Set(du, bias_gap));
    const auto steps = hn::ConvertTo(d, hn::BitCast(hn::RebindToSigned<D>{}, magnitude));
    auto value = hn::BitCast(d, normal);
    value = hn::IfThenElse(hn::Lt(steps, hn::Set(d, 0x400)), hn::Mul(steps, hn::Set(d, 0x1p-24F)),
                           value);
    value = hn::IfThenElse(hn::Ge(steps, hn::Set(d, 0x7c00)), hn::BitCast(d, special), value);
    return hn::Or(value, hn::BitCast(d, hn::ShiftLeft<16>(hn::Xor(bits, magnitude))));
  }
  template <class D>
  static HWY_INLINE void store(hn::Vec<D> value, D d, Stored* to) {
    const hn::RebindToUnsigned<D> du;
    const auto where = [&](auto mask, auto yes, auto no)
                           HWY_ATTR { return hn::IfThenElse(hn::RebindMask(du, mask), yes, no); };
    const auto size = hn::Abs(value);
    auto bits = round_off<13>(du, hn::Sub(hn::BitCast(du, size), hn::Set(du, bias_gap)));
    // One ULP of the float 0.5 is the smallest subnormal half, so adding 0.5 does the rounding.
    const auto half = hn::Set(d, 0.5F);
    const auto subnormal = hn::Sub(hn::BitCast(du, hn::Add(size, half)), hn::BitCast(du, half));
    bits = where(hn::Lt(size, hn::Set(d, 0x1p-14F)), subnormal, bits);
    bits = where(hn::Ge(size, hn::Set(d, 0x1p16F)), hn::Set(du, 0x7c00), bits);
    const auto payload = hn::And(hn::ShiftRight<13>(hn::BitCast(du, size)), hn::Set(du, 0x3ff));
    bits = where(hn::IsNaN(value), hn::Or(payload, hn::Set(du, 0x7e00)), bits);
    const auto sign = hn::And(hn::ShiftRight<16>(hn::BitCast(du, value)), hn::Set(du, 0x8000));
    store_bits(hn::Or(bits, sign), d, to);
  }
#endif
};

}  // namespace gradex::comm::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
