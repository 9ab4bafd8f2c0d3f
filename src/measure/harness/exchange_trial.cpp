#include "measure/harness/exchange_trial.hpp"

namespace gradex::measure {

Trial exchange_trial(Job& job, const comm::World& world, const comm::PlannedExchange& planned,
                     const CheckValues& values, Workspace& workspace, bool check) {
  return {[&job, &world, &planned, &values, &workspace, check](std::optional<std::string>& wrong) {
    const comm::Buffers buffers{workspace.data, workspace.input};
    values.fill(workspace.input ? workspace.input : workspace.data, workspace.count,
                ++workspace.iteration);
    std::optional<Watchdog::Guard> guard;
    if (planned.algorithm->is_library()) guard.emplace(job.watchdog());
    const Seconds taken =
        time_between_barriers(world, [&] { planned.exchange->run(buffers, world.waiter()); });
    if (check && !wrong) {
      wrong = values.mismatch(buffers.data, workspace.count, workspace.iteration,
                              planned.result_at_front);
    }
    return taken;
  }};
}

}  // namespace gradex::measure
