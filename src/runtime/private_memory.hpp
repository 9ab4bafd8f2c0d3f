#pragma once

#include <cstddef>
#include <memory>

namespace gradex {

/// Page-aligned, and zeroed so that every page is in place before anything is timed.
std::shared_ptr<std::byte> allocate_private(std::size_t bytes);

}  // namespace gradex
