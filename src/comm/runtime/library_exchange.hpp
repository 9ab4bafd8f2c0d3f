#pragma once

#include <memory>

#include "comm/runtime/exchange.hpp"
#include "comm/runtime/world.hpp"
#include "comm/schedule/problem.hpp"
#include "gradex/element.hpp"

namespace gradex::comm {

/// The MPI library's own collective, in place: the blocking call for run(), else the nonblocking
/// one. As MPI defines it, a reduce-scatter leaves its result at the front of the buffer.
/// `open_mpi_id` forces one of Open MPI's algorithms; 0 leaves the choice to the library.
std::unique_ptr<Exchange> plan_library(const World& world, const Problem& problem, DataType type,
                                       std::size_t count, int open_mpi_id);

}  // namespace gradex::comm
