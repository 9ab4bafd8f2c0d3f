#pragma once

#include <cstddef>
#include <string_view>

#include "runtime/world.hpp"

namespace gradex {

/// Collective. Throws Unsupported on every rank unless each can have its `bytes` beside the other
/// ranks of its machine. `what` is a plural noun for the message.
void require_memory(const World& world, std::size_t bytes, std::string_view what);

/// The same for /dev/shm.
void require_shared_memory(const World& world, std::size_t bytes, std::string_view what);

}  // namespace gradex
