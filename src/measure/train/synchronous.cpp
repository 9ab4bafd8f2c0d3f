
#include <algorithm>

#include "measure/train/gradient_audit.hpp"
#include "measure/train/training_config.hpp"

namespace gradex::measure {
namespace {

/// The number of times in a run that the ranks check for a signal.
constexpr int signal_checks_per_run = 16;

/// Broadcasts the first worker's snapshots.
void share_snapshots(const comm::World& world, int first_worker, std::vector<Snapshot>& snapshots) {
  for (Snapshot& snapshot : snapshots) {
    world.broadcast(std::span{snapshot.parameters}, first_worker);
    snapshot.seconds = world.max_over_ranks(snapshot.seconds);
  }
}

}  // namespace

TrainingRun train_by_allreduce(comm::World& world, const TrainingConfig& config, Device& device,
                               const comm::PlannedExchange& planned) {
  const comm::Problem& problem = *planned.problem;
  std::vector<int> workers;
  for (int rank = 0; rank < world.size(); ++rank) {
    if (problem.is_worker(rank)) workers.push_back(rank);
  }
  const auto worker =
      static_cast<int>(std::find(workers.begin(), workers.end(), world.rank()) - workers.begin());
  const bool works = problem.is_worker(world.rank());
  const workload::Pace pace{config.stragglers, worker, problem.workers()};
  const auto factor = static_cast<float>(-config.rate / problem.workers());
  std::vector<float> parameters(config.learner.parameters());
  std::vector<float> gradient(parameters.size());
  std::vector<std::byte> wire(parameters.size() * comm::size_of(config.wire));
  GradientAudit audit{parameters.size(), factor};
  TrainingRun run{problem.workers()};

  world.barrier();
  const auto began = Clock::now();
  for (int step = 1; step <= config.steps; ++step) {
    if (works) {
      device.not_before(Clock::now());
      device.begin(config.compute * pace.in_step(step - 1));
      config.learner.differentiate(parameters, worker, step - 1, gradient);
      comm::store_floats(config.wire, gradient, wire.data());
      audit.note_gradient(config.wire, wire.data());
      while (device.busy()) device.use_idle_time(comm::Poll::idle, false);
      run.staleness.add(0);
    }
    // The base class's run() uses the nonblocking collective, which can time out.
    planned.exchange->Exchange::run({wire.data()}, world.waiter());
    if (works) comm::apply_update(parameters, config.wire, wire.data(), factor);
    run.time = Clock::now() - began;
    if (config.snapshot_after(step)) {
      run.snapshots.push_back({static_cast<long long>(step) * run.workers,
                               run.time.count(),
                               {parameters.begin(), parameters.end()}});
    }
    const bool agrees = step % std::max(config.steps / signal_checks_per_run, 1) == 0;
    if (agrees && world.max_over_ranks(Watchdog::signal_received()) > 0) break;
  }

  run.time = Seconds{world.max_over_ranks(run.time.count())};
  world.sum_over_ranks(run.staleness.counts);
  run.missed = run.staleness;
  share_snapshots(world, workers.front(), run.snapshots);
  if (worker == 0) audit.note_parameters({0, parameters.size()}, parameters);
  run.wrong = audit.check(world, run.workers * comm::unit_roundoff(config.wire));
  return run;
}

std::vector<double> train_alone(const TrainingConfig& config, int workers, double nudge) {
  std::vector<double> exact(config.learner.parameters());
  std::vector<float> parameters(exact.size());
  std::vector<float> gradient(exact.size());
  const double factor = -config.rate * (1 + nudge) / workers;
  for (int step = 0; step < config.steps; ++step) {
    for (int worker = 0; worker < workers; ++worker) {
      config.learner.differentiate(parameters, worker, step, gradient);
      for (std::size_t i = 0; i < exact.size(); ++i) exact[i] += factor * gradient[i];
    }
    std::copy(exact.begin(), exact.end(), parameters.begin());
  }
  return exact;
}

}  // namespace gradex::measure
