#pragma once

#include <memory>

#include "comm/runtime/world.hpp"

namespace gradex::comm {

/// The segment size of `mpi:segmented-ring`, taken from Open MPI's own decision function.
inline constexpr std::size_t forced_segment_bytes = 1 << 20;

/// Call before MPI_Init, or Open MPI ignores a forced algorithm. Default choices do not change.
void allow_forced_algorithms();

/// Collective. A communicator whose MPI_Allreduce uses Open MPI's algorithm number `id`. Throws
/// Unsupported where the library would silently use another.
std::shared_ptr<MpiHandle> with_forced_allreduce(const World& world, int id, std::size_t count,
                                                 std::size_t element_bytes);

}  // namespace gradex::comm
