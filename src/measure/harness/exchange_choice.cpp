#include "measure/harness/exchange_choice.hpp"

#include "comm/runtime/private_memory.hpp"
#include "comm/runtime/shared_region.hpp"

namespace gradex {

std::shared_ptr<std::byte> allocate_buffer(World& world, BufferKind kind, std::size_t bytes) {
  if (kind == BufferKind::node_shared) return allocate_shared(world, bytes);
  std::shared_ptr<std::byte> buffer;
  world.collective_try([&] { buffer = allocate_private(bytes); });
  return buffer;
}

}  // namespace gradex
