#include "comm/runtime/private_memory.hpp"

#include <cstdlib>
#include <cstring>
#include <mutex>
#include <vector>

#include "core/errors.hpp"
#include "core/ranges.hpp"
#include "core/units.hpp"

namespace gradex::comm {

std::shared_ptr<std::byte> allocate_private(std::size_t bytes) {
  constexpr std::size_t page = 4 * KiB;
  void* memory = std::aligned_alloc(page, round_up(std::max<std::size_t>(bytes, 1), page));
  if (!memory) fail<Unsupported>("cannot allocate {} of memory", format_size(bytes));
  std::memset(memory, 0, bytes);
  return {static_cast<std::byte*>(memory), std::free};
}

void keep_until_exit(std::shared_ptr<const void> object) {
  static std::mutex mutex;
  static auto* const kept = new std::vector<std::shared_ptr<const void>>;
  const std::scoped_lock lock{mutex};
  kept->push_back(std::move(object));
}

}  // namespace gradex::comm
