#pragma once

#include <memory>
#include <string>
#include <vector>

#include "comm/runtime/world.hpp"
#include "core/names.hpp"
#include "gradex/options.hpp"

namespace gradex::measure {

/// The algorithms to compare, and how to plan them.
struct ExchangeChoice {
  std::vector<std::string> algorithms;
  bool skip_unsupported = false;  ///< Set by `all`. Otherwise an unsupported algorithm is an error.
  PlanOptions plan;
};

enum class BufferKind { private_memory, node_shared };
inline constexpr EnumNames<BufferKind, 2> buffer_names{"kind of buffer", {"private", "shared"}};

/// Collective.
std::shared_ptr<std::byte> allocate_buffer(comm::World& world, BufferKind kind, std::size_t bytes);

}  // namespace gradex::measure
