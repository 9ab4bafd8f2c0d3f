#include "measure/io/trainer.hpp"

#include "core/errors.hpp"
#include "measure/step/description.hpp"

namespace gradex::measure {
namespace {

/// The workload computes for one second, so that a step's pace equals its compute time.
workload::Workload unit_workload(const comm::World& world, TrainingSetup setup,
                                 const JobPlacement& placement) {
  setup.workload.compute = Seconds{1};
  setup.workload.layout = "data";
  return scaled_workload(world, setup, placement, world.size());
}

}  // namespace

Trainer::Exchanging::Exchanging(comm::World& world, const TrainingSetup& setup,
                                const JobPlacement& placement, Device& device)
    : workload{unit_workload(world, setup, placement)},
      teams{world, workload.layout, placement.hints, setup.plan.grid},
      program{workload::step_program(workload, 0, workload.bucket_bytes())},
      buffers{teams, program, workload.type, BufferKind::private_memory, std::nullopt},
      plan{teams, program, buffers, workload.type, setup.plan},
      runner{teams, program, buffers, device} {}

Trainer::Trainer(Job& job, const TrainingSetup& setup, const JobPlacement& placement)
    : world_{job.world()}, setup_{setup}, device_{setup.compute_kind, world_.waiter().mode()} {
  if (setup.workload.model.empty()) return;
  exchanging_.emplace(world_, setup, placement, device_);
  if (!exchanging_->plan.info().servers.empty())
    fail("every rank reads and computes here, so choose an --algo without dedicated servers");
  std::optional<std::string> wrong;
  exchanging_->runner.run(exchanging_->plan, {.pace = 0, .checks_each = true}, true, wrong);
  if (const std::string first = world_.first_nonempty(wrong.value_or("")); !first.empty())
    fail<comm::AgreedError>("wrong result from {}: {}", setup.plan.algorithm, first);
}

void Trainer::step(Seconds compute) {
  if (exchanging_)
    return exchanging_->runner.run_unsynchronized(exchanging_->plan, {.pace = compute.count()});
  device_.not_before(Clock::now());
  device_.begin(compute);
  while (device_.busy()) device_.use_idle_time(comm::Poll::idle, false);
}

void Trainer::describe(records::IoResult& row) const {
  row.training.model = exchanging_ ? exchanging_->workload.model.name : "none";
  row.training.compute_kind = compute_kind_names[setup_.compute_kind];
  if (!exchanging_) return;
  row.algorithm = setup_.plan.algorithm;
  row.dtype = comm::data_type_names[exchanging_->workload.type];
  row.training.scale = exchanging_->workload.scale;
}

std::string Trainer::text() const {
  if (!exchanging_) return "No gradients are exchanged; add --model to include that.";
  const workload::Workload& workload = exchanging_->workload;
  return fmt::format(
      "The gradients of {} are exchanged by {}{}.", workload.model.name, setup_.plan.algorithm,
      workload.scale == 1 ? "" : fmt::format(", at {:g} of their size", workload.scale));
}

}  // namespace gradex::measure
