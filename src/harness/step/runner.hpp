#pragma once

#include "harness/device.hpp"
#include "harness/step/plan.hpp"
#include "results/timeline.hpp"

namespace gradex {

/// What is done in one run of a step.
struct StepRun {
  double pace = 1;  ///< Multiplies compute. At 0 the exchange runs alone.
  bool exchanges = true;
  /// Rewrites each buffer as its exchange starts and checks it as that ends, which spoils the time.
  bool checks_each = false;
};

/// Carries out a rank's program: compute on the device, and each stream's messages beside it.
class StepRunner {
 public:
  StepRunner(const StepTeams& teams, const Program& program, const StepBuffers& buffers,
             Device& device);

  /// Collective. Rewrites the buffers, runs a step, and returns this rank's time for it. With
  /// `check_afterwards`, buffers that held one message are checked afterwards.
  Seconds run(const StepPlan& plan, StepRun what, bool check_afterwards,
              std::optional<std::string>& wrong);

  /// Collective. A step that follows the last at once: nothing is rewritten, awaited or checked.
  void run_at_once(const StepPlan& plan, StepRun what);

  /// What this rank did in the last run, from that run's start.
  std::vector<Span> spans() const;

 private:
  struct Queue {
    std::size_t leg = 0;
    int started = 0;  ///< Messages that the program has started and the queue has not finished.
    Exchange* running = nullptr;
  };
  struct Interval {
    Clock::time_point began;
    Clock::time_point ended;
  };

  void reset(const StepPlan& plan, StepRun what);
  void carry_out();
  void rewrite_buffers() const;
  void fill(Stream stream, std::size_t index) const;
  void check(Stream stream, std::size_t index);
  Poll poll();
  bool advance_program();
  bool is_skipped(int message) const;
  Poll advance_queue(Stream stream);
  int awaited_rank() const;

  const StepTeams& teams_;
  const Program& program_;
  const StepBuffers& buffers_;
  Device& device_;
  const StepPlan* plan_ = nullptr;
  StepRun what_;
  std::uint64_t turn_ = 0;
  std::size_t next_ = 0;
  std::array<Queue, stream_count> queues_;
  Clock::time_point began_;
  std::vector<Interval> message_times_;
  std::vector<Interval> instruction_times_;
  std::optional<std::string> wrong_;
};

}  // namespace gradex
