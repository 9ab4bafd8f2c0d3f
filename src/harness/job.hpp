#pragma once

#include <functional>
#include <memory>

#include "acceptance/criteria.hpp"
#include "core/errors.hpp"
#include "emulate/emulation.hpp"
#include "harness/progress.hpp"
#include "harness/watchdog.hpp"
#include "results/output.hpp"
#include "results/row.hpp"
#include "runtime/world.hpp"

namespace gradex {

/// A signal has reached some rank. Thrown on all.
class Interrupted : public AgreedError {
 public:
  explicit Interrupted(int signal) : AgreedError{"interrupted by " + signal_name(signal)} {}
};

/// What the two-level algorithms take as a group. By itself, a leaf switch where each node has one
/// rank.
enum class Grouping { automatic, node, leaf_switch };
inline constexpr EnumNames<Grouping, 3> grouping_names{"grouping", {"auto", "node", "switch"}};

struct JobOptions {
  std::string command_line;
  NamedValues<std::string> flags;  ///< Those that shape the measurement, by name.
  CriteriaFiles criteria;
  OutputOptions output;
  CommunicatorOptions communicator;
  std::optional<Emulation> emulation;
  Grouping grouping = Grouping::automatic;
  bool bind = true;
  bool progress = false;
  /// Prints a fatal error. The watchdog's thread may call it.
  std::function<void(std::string_view)> log_error;
  Warn log_warning;
};

/// What every measuring command has around it: ranks, the output, and a watchdog.
class Job {
 public:
  explicit Job(JobOptions options);

  const JobOptions& options() const { return options_; }
  World& world() { return *world_; }
  Watchdog& watchdog() { return watchdog_; }
  Progress& progress() { return progress_; }

  Kind kind() const { return options_.emulation ? Kind::emulated : Kind::measured; }
  /// A record with this job's kind, ranks and nodes.
  template <std::derived_from<Row> T>
  T new_row() const {
    T row;
    static_cast<Row&>(row) = {kind(), world_->size(), world_->nodes().count()};
    return row;
  }

  /// Collective. Renumbers the ranks. Output stays with the launcher's first process.
  void reorder(int new_rank) { world_ = world_->split(0, new_rank); }
  bool writes_output() const { return launch_rank_ == 0; }

  /// Collective. Call it once the request is known to be good, so that a bad one touches no file.
  void open_output(CsvLayout csv, const RowUnits& units);

  /// Collective. Runs `write` where the output is; if that fails, as on a full disk, all ranks
  /// throw.
  void publish(const std::function<void(Output&)>& write);

  /// Collective. Publishes the rows that `measure` returns, unless the file being resumed has that
  /// unit already. `text` shows either to people.
  void measure_unit(const std::string& unit, const std::function<std::vector<Record>()>& measure,
                    const std::function<std::string(std::span<const Record>)>& text);
  /// Collective. Reads the thresholds and the baseline, before anything is measured.
  void load_criteria(const std::string& command);
  /// Collective. Judges the rows and ends the output. Throws AgreedError naming each miss.
  void finish();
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
  std::optional<Criteria> criteria_;
  std::vector<Record> rows_;  ///< Kept only to be judged.
  std::atomic<bool> output_is_open_ = false;
  Watchdog watchdog_;
};

}  // namespace gradex
