#pragma once

#include "comm/schedule/problem.hpp"
#include "comm/schedule/schedule.hpp"

namespace gradex::comm {

/// Workers push block s to the s-th dedicated server, which sums it and sends it back.
Schedule dedicated_server_schedule(const Problem& problem, int rank);

}  // namespace gradex::comm
