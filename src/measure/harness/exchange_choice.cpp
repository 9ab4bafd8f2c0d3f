#include "measure/harness/exchange_choice.hpp"

#include "comm/runtime/private_memory.hpp"
#include "comm/runtime/shared_region.hpp"

namespace gradex::measure {

std::shared_ptr<std::byte> allocate_buffer(comm::World& world, BufferKind kind, std::size_t bytes) {
  if (kind == BufferKind::node_shared) return comm::allocate_shared(world, bytes);
  std::shared_ptr<std::byte> buffer;
  world.collective_try([&] { buffer = comm::allocate_private(bytes); });
  return buffer;
}

}  // namespace gradex::measure
