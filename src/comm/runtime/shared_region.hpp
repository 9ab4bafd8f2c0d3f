#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string_view>

#include "comm/runtime/world.hpp"

namespace gradex::comm {

/// Zeroed shared memory with one part for each rank of a group.
///
/// It is POSIX shared memory and not an MPI window: a window that does not fit hangs the job, and
/// freeing one is collective, which a destructor cannot be.
class SharedRegion {
 public:
  /// Collective over the world; each group, inside one node, gets a region of its own.
  /// Throws Unsupported on every rank when there is no room. `what` is a plural noun.
  SharedRegion(const World& world, const Groups& groups, std::size_t bytes_per_rank,
               std::string_view what);

  std::size_t part_bytes() const { return part_bytes_; }
  std::byte* part(int position) const { return base_.get() + position * stride_; }

 private:
  std::size_t part_bytes_;
  std::size_t stride_;
  std::shared_ptr<std::byte> base_;
};

/// Collective. Allocates a buffer per rank that the other ranks of its node can access.
std::shared_ptr<std::byte> allocate_shared(World& world, std::size_t bytes);

/// Replaces the pages of a SharedRegion that hold `bytes` with a private copy at the same address.
/// The other ranks keep the old pages, so this needs no help from a rank that hangs.
void unshare_pages(std::span<std::byte> bytes);

}  // namespace gradex::comm
