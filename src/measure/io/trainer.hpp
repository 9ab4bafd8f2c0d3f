#pragma once

#include "measure/step/runner.hpp"
#include "measure/step/steps.hpp"
#include "records/io_result.hpp"

namespace gradex::measure {

/// Consumes the batches. It computes and exchanges gradients as `gradex step` does, or only
/// computes if there is no model. Every call is collective.
class Trainer {
 public:
  /// Plans the exchange, and checks it in a first step.
  Trainer(Job& job, const TrainingSetup& setup, const JobPlacement& placement);

  void step(Seconds compute);

  bool exchanges() const { return exchanging_.has_value(); }
  void describe(records::IoResult& row) const;
  std::string text() const;

 private:
  struct Exchanging {
    Exchanging(comm::World& world, const TrainingSetup& setup, const JobPlacement& placement,
               Device& device);

    workload::Workload workload;
    StepTeams teams;
    workload::Program program;
    StepBuffers buffers;
    StepPlan plan;
    StepRunner runner;
  };

  comm::World& world_;
  const TrainingSetup& setup_;
  Device device_;
  std::optional<Exchanging> exchanging_;
};

}  // namespace gradex::measure
