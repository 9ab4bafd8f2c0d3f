#pragma once

#include <gradex/gradex.hpp>

#include "lockstep.hpp"

namespace gradex::bench {

inline void add_planned_cases(std::vector<Case>& cases, const comm::World& world,
                              const std::string& name, const PlanOptions& options) {
  // With a timeout, message plans copy the buffer, which `gradex run` does not.
  Communicator communicator{MPI_COMM_WORLD, {.timeout = {}}};
  add_allreduce_cases(cases, world, name, [&](std::size_t count) {
    auto plan = std::make_shared<Plan<float>>(communicator.plan_allreduce<float>(count, options));
    return [plan](std::span<float> data) { plan->run(data); };
  });
}

}  // namespace gradex::bench
