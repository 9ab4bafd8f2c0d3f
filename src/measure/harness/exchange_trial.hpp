#pragma once

#include "comm/runtime/plan_exchange.hpp"
#include "measure/harness/check_values.hpp"
#include "measure/harness/timing.hpp"

namespace gradex::measure {

/// The buffers that every algorithm works on. `input` is for an all-to-all.
struct Workspace {
  std::byte* data;
  std::byte* input;
  std::size_t count;
  std::uint64_t iteration = 0;  ///< Varies the values, so that a stale result fails the check.
};

/// Returns a trial that refills the buffer, times one exchange and checks the result. The arguments
/// must outlive it.
Trial exchange_trial(Job& job, const comm::World& world, const comm::PlannedExchange& planned,
                     const CheckValues& values, Workspace& workspace, bool check);

}  // namespace gradex::measure
