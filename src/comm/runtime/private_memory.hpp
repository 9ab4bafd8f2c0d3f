#pragma once

#include <cstddef>
#include <memory>

namespace gradex::comm {

/// Returns page-aligned memory. It is zeroed, so that no page fault happens while timing.
std::shared_ptr<std::byte> allocate_private(std::size_t bytes);

/// Never frees `object`. MPI cannot cancel a send or a collective, so whatever an unfinished one
/// refers to must outlive it.
void keep_until_exit(std::shared_ptr<const void> object);

}  // namespace gradex::comm
