#pragma once

#include <cstdint>
#include <cstdlib>
#include <memory>
#include <span>
#include <string_view>

namespace gradex {

using Bytes = std::span<const std::byte>;

/// Memory that is used again and again, aligned for reads that pass the page cache by.
class IoBuffer {
 public:
  static constexpr std::size_t alignment = 4096;

  /// At least `bytes`, in whole blocks. Growing loses the contents.
  std::span<std::byte> room_for(std::size_t bytes);

 private:
  std::unique_ptr<std::byte, decltype(&std::free)> memory_{nullptr, &std::free};
  std::size_t capacity_ = 0;
};

std::uint64_t checksum_of(Bytes bytes);

/// Bytes that follow from the seed, and that no store can compress or share between objects.
void fill_seeded(std::span<std::byte> bytes, std::uint64_t seed);

inline Bytes as_bytes(std::string_view text) { return std::as_bytes(std::span{text}); }
inline std::string_view as_text(Bytes bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

}  // namespace gradex
