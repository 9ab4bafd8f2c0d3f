#pragma once

#include <array>

#include "records/row.hpp"

namespace gradex::records {

/// Why a rank's accelerator is idle. `cpu` is the time by which CPU work overran its nominal time.
enum class WaitCause { dispatch, input, collective, finished, cpu };
inline constexpr EnumNames<WaitCause, 5> wait_cause_names{
    "cause", {"dispatch", "input", "collective", "finished", "cpu"}};

/// The share of the ranks' time that was lost to each cause.
struct WaitShares {
  std::array<double, wait_cause_names.names.size()> shares{};

  void keys(Keys& k) {
    for (std::size_t i = 0; i < shares.size(); ++i) k(wait_cause_names.names[i], shares[i]);
  }
};

struct TaskShare {
  std::string name;
  int runs;
  double wanted_share, achieved_share, done_us;

  void keys(Keys& k) { GRADEX_KEYS(name, runs, wanted_share, achieved_share, done_us); }
};

struct ComponentRanks {
  std::string component;
  int first_rank, ranks;

  void keys(Keys& k) { GRADEX_KEYS(component, first_rank, ranks); }
};

/// Where the `static` policy put each component.
struct StaticPlan {
  bool assignment_is_best = false;
  double planned_utilization = 0;
  std::vector<ComponentRanks> assignment;

  void keys(Keys& k) { GRADEX_KEYS(assignment_is_best, planned_utilization, assignment); }
};

/// A pass through a graph under one policy. The policy is stored in `algorithm`, so that
/// rank_rows() applies.
struct DispatchResult : AlgorithmRow {
  static constexpr std::string_view type = "dispatch";
  static constexpr std::string_view columns =
      "kind graph policy ranks status utilization runs_per_s time_us ci_low_us ci_high_us "
      "iterations "
      "speedup standing hidden_from_us waiting.dispatch waiting.input waiting.collective "
      "waiting.finished waiting.cpu tasks verified digest fabric oversubscribed reason";

  GraphLabels graph;
  WaitShares waiting;
  std::vector<TaskShare> tasks;
  std::string digest;
  std::optional<double> crossing_us, crossing_gbs;
  std::optional<StaticPlan> plan;
  bool hiding_searched = false;
  std::optional<double> hidden_from_us;  ///< Empty if dispatch was never hidden.

  const std::string& policy() const { return algorithm; }
  double utilization() const { return graph.work_us / time_us.median; }
  double runs_per_s() const { return 1e6 * graph.runs / time_us.median; }

  void keys(Keys& k) {
    k("policy", algorithm, Keys::required);
    Row::keys(k);
    graph.keys(k);
    placement.keys(k);
    if (!ok()) return;
    time_keys(k, "time_us", time_us);
    double utilization = this->utilization();
    double runs_per_s = this->runs_per_s();
    GRADEX_KEYS(utilization, runs_per_s, standing, speedup, waiting, tasks, digest, crossing_us,
                crossing_gbs);
    k.group("assignment", plan);
    hiding_searched = k.has("hidden_from_us", hiding_searched);
    if (hiding_searched) GRADEX_KEYS_AS(Keys::always, hidden_from_us);
  }
};

}  // namespace gradex::records
