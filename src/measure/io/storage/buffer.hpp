#pragma once

#include <cstdint>
#include <cstdlib>
#include <memory>
#include <span>
#include <string_view>

namespace gradex::measure {

using Bytes = std::span<const std::byte>;

/// A reusable buffer that is aligned for direct I/O (O_DIRECT).
class IoBuffer {
 public:
  static constexpr std::size_t alignment = 4096;

  /// Returns at least `bytes`, rounded up to the alignment. Growing discards the contents.
  std::span<std::byte> reserve(std::size_t bytes);

 private:
  std::unique_ptr<std::byte, decltype(&std::free)> memory_{nullptr, &std::free};
  std::size_t capacity_ = 0;
};

std::uint64_t checksum_of(Bytes bytes);

/// Fills `bytes` with seeded pseudo-random data, which a store cannot compress or deduplicate.
void fill_seeded(std::span<std::byte> bytes, std::uint64_t seed);

inline Bytes as_bytes(std::string_view text) { return std::as_bytes(std::span{text}); }
inline std::string_view as_text(Bytes bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

}  // namespace gradex::measure
