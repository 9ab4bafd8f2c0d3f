#pragma once

#include "comm/runtime/plan_exchange.hpp"
#include "measure/harness/device.hpp"
#include "measure/train/histogram.hpp"
#include "records/training_result.hpp"
#include "workload/learner.hpp"
#include "workload/stragglers.hpp"

namespace gradex::measure {

struct TrainingConfig {
  const workload::Learner& learner;
  records::TrainingMode mode = records::TrainingMode::sync;
  int staleness_bound = 0;
  int steps = 0;    ///< The run ends after steps * workers updates, from any workers.
  double rate = 0;  ///< The learning rate, applied to the workers' mean gradient.
  DataType wire = DataType::f32;
  Seconds compute{};
  workload::Stragglers stragglers;
  std::size_t send_bytes = GiB;
  int snapshots = 0;  ///< The number of points on the loss curve after the start.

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

/// The result of a training run, which is the same on all ranks.
struct TrainingRun {
  int workers = 0;
  Seconds time{};
  Histogram staleness;
  Histogram missed;
  std::vector<Snapshot> snapshots;
  std::string wrong;  ///< Describes the first failed check, if any.
};

/// Collective. Each server holds a shard of the parameters, applies the gradients that workers
/// push, and replies with the shard. Without `dedicated` servers, every worker is also a server.
TrainingRun train_on_servers(comm::World& world, const TrainingConfig& config, Device& device,
                             const std::vector<int>& dedicated);

/// Collective. Every worker holds all parameters, and applies the sum that `planned` gives it.
TrainingRun train_by_allreduce(comm::World& world, const TrainingConfig& config, Device& device,
                               const comm::PlannedExchange& planned);

/// Returns the reference parameters, from synchronous training on the same batches in one process.
/// Gradients are summed in double precision. `nudge` is a relative change to the learning rate.
std::vector<double> train_alone(const TrainingConfig& config, int workers, double nudge = 0);

}  // namespace gradex::measure
