#include "measure/io/storage/buffer.hpp"

#include <sys/mman.h>
#include <xxhash.h>

#include <cstring>

#include "core/errors.hpp"
#include "core/random.hpp"
#include "core/ranges.hpp"
#include "core/units.hpp"

namespace gradex::measure {

std::span<std::byte> IoBuffer::reserve(std::size_t bytes) {
  constexpr std::size_t huge_page = 2 * MiB;
  bytes = round_up(std::max<std::size_t>(bytes, 1), alignment);
  if (bytes > capacity_) {
    // A direct read pins and submits each page separately, so huge pages are cheaper.
    const std::size_t page = bytes >= huge_page ? huge_page : alignment;
    capacity_ = 0;
    memory_.reset(static_cast<std::byte*>(std::aligned_alloc(page, round_up(bytes, page))));
    if (!memory_) fail<Error>("cannot allocate {} of memory", format_size(bytes));
    capacity_ = round_up(bytes, page);
    if (page == huge_page) madvise(memory_.get(), capacity_, MADV_HUGEPAGE);
  }
  return {memory_.get(), bytes};
}

std::uint64_t checksum_of(Bytes bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

void fill_seeded(std::span<std::byte> bytes, std::uint64_t seed) {
  std::uint64_t counter = mix64(seed);
  for (; bytes.size() >= sizeof counter; bytes = bytes.subspan(sizeof counter)) {
    const std::uint64_t word = mix64(counter++);
    std::memcpy(bytes.data(), &word, sizeof word);
  }
  for (std::byte& last : bytes) last = static_cast<std::byte>(mix64(counter++));
}

}  // namespace gradex::measure
