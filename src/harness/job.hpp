#pragma once

#include <functional>
#include <memory>

#include "emulate/emulation.hpp"
#include "harness/progress.hpp"
#include "harness/watchdog.hpp"
#include "results/output.hpp"
#include "runtime/world.hpp"

namespace gradex {

/// A signal has reached some rank. Thrown on all.
class Interrupted : public AgreedError {
 public:
  explicit Interrupted(int signal) : AgreedError{"interrupted by " + signal_name(signal)} {}
};

struct JobOptions {
  std::string command_line;
  OutputOptions output;
  CommunicatorOptions communicator;
  std::optional<Emulation> emulation;
  bool bind = true;
  bool progress = false;
  /// Prints a fatal error. The watchdog's thread may call it.
  std::function<void(std::string_view)> log_error;
};

/// What every measuring command has around it: ranks, the output, and a watchdog.
class Job {
 public:
  explicit Job(JobOptions options);

  const JobOptions& options() const { return options_; }
  World& world() { return *world_; }
  Watchdog& watchdog() { return watchdog_; }
  Progress& progress() { return progress_; }

  /// Collective. Renumbers the ranks. Output stays with the launcher's first process.
  void reorder(int new_rank) { world_ = world_->split(0, new_rank); }
  bool writes_output() const { return launch_rank_ == 0; }

  /// Collective. Call it once the request is known to be good, so that a bad one touches no file.
  void open_output(CsvLayout csv);

  /// Collective. Runs `write` where the output is; if that fails, as on a full disk, all ranks
  /// throw.
  void publish(const std::function<void(Output&)>& write);

  /// Collective. Throws Interrupted if any rank has had a signal.
  void stop_if_signalled() const;

  /// Records an early end where the output is open. Any thread may call it.
  void end(Ending ending, std::string_view reason);

  /// For a wait that timed out: says which ranks are silent, once, and ends the job.
  [[noreturn]] void abandon(const Timeout& timeout);

 private:
  [[noreturn]] void give_up_on_library();

  JobOptions options_;
  std::unique_ptr<World> world_;
  const int launch_rank_;
  Progress progress_;
  std::unique_ptr<Output> output_;
  std::atomic<bool> output_is_open_ = false;
  Watchdog watchdog_;
};

}  // namespace gradex
