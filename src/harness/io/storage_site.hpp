#pragma once

#include "harness/io/io.hpp"

namespace gradex {

/// A job's stores, and the threads that work on them while the ranks keep in touch. So a failure, a
/// signal or a stall on one rank ends the work on all.
class StorageSite {
 public:
  /// Collective, as is all but the accessors. Touches no store.
  StorageSite(Job& job, const IoOptions& options);

  Job& job() const { return job_; }
  const IoOptions& options() const { return options_; }
  const Store& data() const { return *data_; }
  /// In the store that holds the data, which must not be the user's own.
  Temporaries& beside_data() { return beside_data_; }
  /// In --scratch, if that was given.
  Temporaries& scratch() { return apart_ ? *apart_ : beside_data_; }
  /// Of this rank's temporary objects, and of no other run's.
  const std::string& temporary_prefix() const { return temporary_prefix_; }

  /// Adds the time to first byte, and gives each rank its share of `bandwidth`.
  void slow_down(std::optional<double> bandwidth);
  void full_speed() { throttle_.set({}); }
  /// Of all ranks so far.
  StoreTraffic traffic() const;

  /// Returns the slowest rank's time. By default there are --readers threads.
  Seconds run(Chores chores, std::string_view label, int threads = 0);
  Seconds run_on_each_rank(const std::function<void()>& action, std::string_view label);
  Seconds run_on_first_rank(const std::function<void()>& action, std::string_view label);

  /// Until every rank's crew has done its first `chores`.
  void await(Crew& crew, std::size_t chores, std::string_view label);

  /// Returns what could not be removed, for a message.
  std::string remove_temporaries();

 private:
  Job& job_;
  const IoOptions& options_;
  Throttle throttle_;
  std::unique_ptr<Store> data_;
  std::unique_ptr<Store> scratch_;
  Temporaries beside_data_;
  std::optional<Temporaries> apart_;
  std::string temporary_prefix_;
};

}  // namespace gradex
