#pragma once

#include <deque>

#include "measure/harness/tracing.hpp"
#include "measure/step/runner.hpp"
#include "measure/step/steps.hpp"
#include "records/step_result.hpp"

namespace gradex::measure {

/// What stays the same from one bucket size to the next.
struct StepContext {
  Job& job;
  const StepOptions& options;
  const JobPlacement& placement;
  const workload::Workload& workload;
  const StepTeams& teams;
  Device& device;
};

/// Times all algorithms at one bucket size. Every call is collective.
class StepComparison {
 public:
  /// Allocates and plans. A named algorithm that cannot apply is an error.
  StepComparison(const StepContext& context, std::size_t bucket_bytes);

  const StepBuffers& buffers() const { return buffers_; }

  /// Returns the rows ranked by time.
  std::vector<records::StepResult> measure(std::string_view label);

  /// Runs one more step of each algorithm.
  void trace(Tracing& tracing, const std::string& title_suffix);

 private:
  struct TimedAlgorithm {
    std::string algorithm;
    std::optional<StepPlan> plan;
    std::string reason;  ///< Why it has no plan.
    // These are indices into trials_.
    std::size_t step = 0;
    std::size_t exchange = 0;
    std::size_t compute = 0;
  };

  void add_algorithm(const std::string& algorithm);
  std::function<double(std::uint64_t step)> pace_under(const StepPlan& plan) const;
  std::size_t add_trial(const StepPlan& plan, StepRun what);
  records::StepResult result_of(const TimedAlgorithm& timed);

  StepContext context_;
  comm::World& world_;
  std::size_t bucket_bytes_;
  workload::Program program_;
  StepBuffers buffers_;
  StepRunner runner_;
  std::deque<TimedAlgorithm> algorithms_;
  std::vector<Trial> trials_;
  std::array<double, 2> resident_bytes_{};  ///< After warming up, and at the end.
};

}  // namespace gradex::measure
