#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/names.hpp"
#include "model/execution.hpp"
#include "schedule/binding.hpp"

namespace gradex {

/// How a time was obtained, from the most faithful.
enum class Method { simulated, extrapolated, bounded };
inline constexpr EnumNames<Method, 3> method_names{"method",
                                                   {"simulated", "extrapolated", "bounds"}};

struct Effort {
  bool lockstep = false;  ///< Quick, for screening and fitting.
  /// Messages past which repeats and segments are extrapolated.
  double most_messages = 150'000;
  /// Link visits past which the flow engine gives way to bounds.
  long long budget = 40'000'000;
};

struct Estimate {
  double seconds = 0;
  Method method = Method::simulated;
  std::string note;  ///< What was extrapolated.
};

/// How many equal segments the buffer is cut into, and how many may be in flight at once. The
/// schedule's pipeline depth limits that too.
struct Pipelining {
  std::size_t segments = 1;
  std::size_t in_flight = most_segments_in_flight;
};

/// What keeps a collective from being faster, in seconds.
struct Strain {
  std::vector<double> link_busy;  ///< By link.
  double copying = 0;             ///< On the busiest rank.
  double summing = 0;
  double latency = 0;  ///< The time of the same messages without their bytes.

  double busiest() const;
  bool is_bound_by_summing() const { return summing == busiest() && latency < summing; }
  /// From the strain of one byte.
  Strain at_size(double bytes) const;
  /// Adds `messages` collectives with `bytes` in all, given the strain of one byte.
  void add(const Strain& unit, double bytes, double messages);
};

/// Times some parties' schedules on a fabric, at any size.
class Forecast {
 public:
  /// Ranks with the same endpoint share a node. The fabric must stay where it is.
  Forecast(std::vector<Party> parties, std::vector<int> endpoint_of_rank, const Fabric& fabric,
           Routing routing, Effort effort);

  Estimate time(double bytes, Pipelining cut, const Costs& costs) const;
  Strain strain(double bytes, const Costs& costs) const;

  const std::vector<Party>& parties() const { return parties_; }

 private:
  void survey();
  /// With repeats of `doubled` turns written out twice as far as other long ones.
  StepGraph unroll(int doubled) const;
  void route(StepGraph& graph) const;
  Situation situation(const StepGraph& graph, double bytes, const Costs& costs) const;
  double latency(const Costs& costs) const;
  Strain strain_of_bytes(double bytes, const Costs& costs) const;
  Estimate one_segment(double bytes, const Costs& costs, long long& budget) const;

  std::vector<Party> parties_;
  std::vector<int> endpoints_;
  Effort effort_;
  double messages_ = 0;         ///< Of one segment, in full.
  std::set<int> long_repeats_;  ///< Empty if all are written out.
  int peer_turns_ = 1;          ///< Of a step that changes its peers.
  int sampled_turns_ = 1;
  std::optional<StepGraph> graph_;
  std::map<int, StepGraph> doubled_;
  std::optional<Routes> routes_;
  bool too_many_paths_ = false;  ///< To spread over, so that single ones stand in.
};

}  // namespace gradex
