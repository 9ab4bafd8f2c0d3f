#pragma once

#include "core/names.hpp"
#include "harness/timing.hpp"
#include "results/labels.hpp"

namespace gradex {

enum class ComputeKind { accelerator, cpu };
inline constexpr EnumNames<ComputeKind, 2> compute_kind_names{"kind of compute",
                                                              {"accelerator", "cpu"}};

/// Where a rank computes. An accelerator is a wait on a clock of its own, which runs on however
/// late the host looks. On the CPU it is calibrated arithmetic, done in slices between polls.
class Device {
 public:
  /// Calibrates, for the CPU.
  Device(ComputeKind kind, Waiting waiting);

  /// The next work starts no sooner than `moment`.
  void not_before(Clock::time_point moment) { free_at_ = std::max(free_at_, moment); }

  /// Returns when the work starts.
  Clock::time_point begin(Seconds work);
  bool busy() const {
    return kind_ == ComputeKind::cpu ? rounds_left_ > 0 : Clock::now() < free_at_;
  }
  Clock::time_point free_at() const { return free_at_; }

  /// Gives it the time that communication, which has just found `found`, does not need: a slice of
  /// work, or sleep if no message is in flight.
  Poll use_lull(Poll found, bool messages_in_flight);

  /// How compute is done and communication progresses meanwhile, as keys and for people.
  void describe(WorkloadLabels& labels) const;
  std::string text() const;

 private:
  ComputeKind kind_;
  bool spins_;
  Seconds round_time_{};
  long long rounds_left_ = 0;
  Clock::time_point free_at_;
};

}  // namespace gradex
