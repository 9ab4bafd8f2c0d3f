#include <cmath>

#include "harness/train/ledger.hpp"
#include "harness/train/regime.hpp"

namespace gradex {
namespace {

/// The number of times in a run that the ranks check for a signal.
constexpr int signal_checks_per_run = 16;

/// Broadcasts the first worker's snapshots.
void share_snapshots(const World& world, int first_worker, std::vector<Snapshot>& snapshots) {
  for (Snapshot& snapshot : snapshots) {
    world.broadcast(std::span{snapshot.parameters}, first_worker);
    snapshot.seconds = world.max_over_ranks(snapshot.seconds);
  }
}

}  // namespace

TrainingRun train_by_allreduce(World& world, const Regime& regime, Device& device,
                               const PlannedExchange& planned) {
  const Problem& problem = *planned.problem;
  std::vector<int> workers;
  for (int rank = 0; rank < world.size(); ++rank) {
    if (problem.is_worker(rank)) workers.push_back(rank);
  }
  const auto worker =
      static_cast<int>(std::find(workers.begin(), workers.end(), world.rank()) - workers.begin());
  const bool works = problem.is_worker(world.rank());
  const Pace pace{regime.stragglers, worker, problem.workers()};
  const auto factor = static_cast<float>(-regime.rate / problem.workers());
  std::vector<float> parameters(regime.learner.parameters());
  std::vector<float> gradient(parameters.size());
  std::vector<std::byte> wire(parameters.size() * size_of(regime.wire));
  Ledger ledger{parameters.size(), factor};
  TrainingRun run{problem.workers()};

  world.barrier();
  const auto began = Clock::now();
  for (int step = 1; step <= regime.steps; ++step) {
    if (works) {
      device.not_before(Clock::now());
      device.begin(regime.compute * pace.in_step(step - 1));
      regime.learner.differentiate(parameters, worker, step - 1, gradient);
      store_floats(regime.wire, gradient, wire.data());
      ledger.note_gradient(regime.wire, wire.data());
      while (device.busy()) device.use_idle_time(Poll::idle, false);
      run.staleness.add(0);
    }
    // The base class's run() uses the nonblocking collective, which can time out.
    planned.exchange->Exchange::run({wire.data()}, world.waiter());
    if (works) apply_update(parameters, regime.wire, wire.data(), factor);
    run.time = Clock::now() - began;
    if (regime.snapshot_after(step)) {
      run.snapshots.push_back({static_cast<long long>(step) * run.workers,
                               run.time.count(),
                               {parameters.begin(), parameters.end()}});
    }
    const bool agrees = step % std::max(regime.steps / signal_checks_per_run, 1) == 0;
    if (agrees && world.max_over_ranks(Watchdog::signal_received()) > 0) break;
  }

  run.time = Seconds{world.max_over_ranks(run.time.count())};
  world.sum_over_ranks(run.staleness.counts);
  run.missed = run.staleness;
  share_snapshots(world, workers.front(), run.snapshots);
  if (worker == 0) ledger.note_parameters({0, parameters.size()}, parameters);
  run.wrong = ledger.audit(world, run.workers * unit_roundoff(regime.wire));
  return run;
}

std::vector<double> train_alone(const Regime& regime, int workers, double nudge) {
  std::vector<double> exact(regime.learner.parameters());
  std::vector<float> parameters(exact.size());
  std::vector<float> gradient(exact.size());
  const double factor = -regime.rate * (1 + nudge) / workers;
  for (int step = 0; step < regime.steps; ++step) {
    for (int worker = 0; worker < workers; ++worker) {
      regime.learner.differentiate(parameters, worker, step, gradient);
      for (std::size_t i = 0; i < exact.size(); ++i) exact[i] += factor * gradient[i];
    }
    std::copy(exact.begin(), exact.end(), parameters.begin());
  }
  return exact;
}

}  // namespace gradex
