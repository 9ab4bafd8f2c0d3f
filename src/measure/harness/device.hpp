#pragma once

#include "core/names.hpp"
#include "measure/harness/timing.hpp"
#include "records/labels.hpp"

namespace gradex::measure {

enum class ComputeKind { accelerator, cpu };
inline constexpr EnumNames<ComputeKind, 2> compute_kind_names{"kind of compute",
                                                              {"accelerator", "cpu"}};

/// Stands in for a rank's compute. An accelerator is a timed wait, which ends on time however late
/// the host polls. CPU compute is calibrated arithmetic, done in slices between polls.
class Device {
 public:
  /// Calibrates the arithmetic if `kind` is the CPU.
  Device(ComputeKind kind, Waiting waiting);

  /// The next work starts no sooner than `moment`.
  void not_before(Clock::time_point moment) { free_at_ = std::max(free_at_, moment); }

  /// Queues `work`, and returns the time at which it starts.
  Clock::time_point begin(Seconds work);
  bool busy() const {
    return kind_ == ComputeKind::cpu ? rounds_left_ > 0 : Clock::now() < free_at_;
  }
  Clock::time_point free_at() const { return free_at_; }

  /// Call after each poll of the communication, with its result. If that made no progress, this
  /// does a slice of CPU work, or sleeps if no message is in flight.
  comm::Poll use_idle_time(comm::Poll found, bool messages_in_flight);

  /// These describe how compute is simulated, as record keys and as text.
  void describe(records::WorkloadLabels& labels) const;
  std::string text() const;

 private:
  ComputeKind kind_;
  bool spins_;
  Seconds round_time_{};
  long long rounds_left_ = 0;
  Clock::time_point free_at_;
};

}  // namespace gradex::measure
