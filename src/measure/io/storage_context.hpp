#pragma once

#include "measure/io/io.hpp"

namespace gradex::measure {

/// A job's stores, and the I/O threads that work on them. The ranks exchange their status while the
/// threads run, so a failure, a signal or a stall on one rank ends the work on all.
class StorageContext {
 public:
  /// Does no I/O. The constructor and all methods but the accessors are collective.
  StorageContext(Job& job, const IoOptions& options);

  Job& job() const { return job_; }
  const IoOptions& options() const { return options_; }
  const Store& data() const { return *data_; }
  /// Temporary objects in the data's store, which must not hold the user's own data.
  Temporaries& beside_data() { return beside_data_; }
  /// Temporary objects in --scratch, or else in the data's store.
  Temporaries& scratch() { return in_scratch_ ? *in_scratch_ : beside_data_; }
  /// The key prefix of temporary objects, unique to this rank and run.
  const std::string& temporary_prefix() const { return temporary_prefix_; }

  /// Adds the time to first byte, and gives each rank its share of `bandwidth`.
  void slow_down(std::optional<double> bandwidth);
  void full_speed() { throttle_.set({}); }
  /// The totals so far over all ranks.
  StoreTraffic traffic() const;

  /// Returns the slowest rank's time. By default there are --readers threads.
  Seconds run(Tasks tasks, std::string_view label, int threads = 0);
  Seconds run_on_each_rank(const std::function<void()>& action, std::string_view label);
  Seconds run_on_first_rank(const std::function<void()>& action, std::string_view label);

  /// Waits until the pool of every rank has finished its first `tasks` tasks.
  void await(ThreadPool& pool, std::size_t tasks, std::string_view label);

  /// Returns an error message if some objects could not be removed.
  std::string remove_temporaries();

 private:
  Job& job_;
  const IoOptions& options_;
  Throttle throttle_;
  std::unique_ptr<Store> data_;
  std::unique_ptr<Store> scratch_;
  Temporaries beside_data_;
  std::optional<Temporaries> in_scratch_;
  std::string temporary_prefix_;
};

}  // namespace gradex::measure
