#pragma once

#include "harness/device.hpp"
#include "results/histogram.hpp"
#include "results/training_result.hpp"
#include "runtime/planner.hpp"
#include "workload/learner.hpp"
#include "workload/stragglers.hpp"

namespace gradex {

/// How one run trains.
struct Regime {
  const Learner& learner;
  TrainingMode mode = TrainingMode::sync;
  int staleness_bound = 0;
  int steps = 0;    ///< The run ends after this many updates for each worker, whoever made them.
  double rate = 0;  ///< Of the workers' mean gradient.
  DataType wire = DataType::f32;
  Seconds compute{};
  Stragglers stragglers;
  std::size_t send_bytes = GiB;
  int snapshots = 0;  ///< Of the parameters, besides the start; for a loss curve.

  /// Whether a snapshot is due after `step` steps.
  bool snapshot_after(long long step) const {
    return step * snapshots / steps > (step - 1) * snapshots / steps;
  }
};

struct Snapshot {
  long long updates;
  double seconds;
  std::vector<double> parameters;
};

/// What a run did. The same on all ranks.
struct TrainingRun {
  int workers = 0;
  Seconds time{};
  Histogram staleness;
  Histogram missed;
  std::vector<Snapshot> snapshots;
  std::string wrong;  ///< The first broken promise, if any.
};

/// Collective. Workers push gradients to servers, which hold a shard of the parameters each, apply
/// the updates and answer with the shard. Without `dedicated` servers, every worker is one too.
TrainingRun train_on_servers(World& world, const Regime& regime, Device& device,
                             const std::vector<int>& dedicated);

/// Collective. Every worker holds all parameters, and applies the sum that `planned` gives it.
TrainingRun train_by_allreduce(World& world, const Regime& regime, Device& device,
                               const PlannedExchange& planned);

/// The parameters after synchronous training on the same batches in this process alone. Workers'
/// gradients are added as doubles; `nudge` is a relative change to the rate.
std::vector<double> train_alone(const Regime& regime, int workers, double nudge = 0);

}  // namespace gradex
