#pragma once

#include <memory>

#include "runtime/world.hpp"

namespace gradex {

/// What `mpi:segmented-ring` runs with: the size that Open MPI's own decision has used.
inline constexpr std::size_t forced_segment_bytes = 1 << 20;

/// Before MPI_Init. Open MPI otherwise ignores a forced algorithm; its own decisions stay the same.
void allow_forced_algorithms();

/// Collective. A communicator whose MPI_Allreduce uses Open MPI's algorithm number `id`. Throws
/// Unsupported where the library would silently use another.
std::shared_ptr<MpiHandle> with_forced_allreduce(const World& world, int id, std::size_t count,
                                                 std::size_t element_bytes);

}  // namespace gradex
