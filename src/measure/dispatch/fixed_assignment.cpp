// Branch and bound over the slice of each component. Components with the most shards are placed
// first, on the least loaded slice first. The load of the busiest rank or inter-island link is the
// lower bound, and the scheduler gives the length of each complete assignment.
#include "measure/dispatch/fixed_assignment.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

namespace gradex::measure {
namespace {

/// The search stops after this many visits to a vertex or a rank, which takes about a second.
constexpr double max_effort = 3e7;

class AssignmentSearch {
 public:
  AssignmentSearch(const Graph& graph, CrossingCost crossing)
      : graph_{graph},
        crossing_{crossing},
        order_(graph.components.size()),
        busy_(graph.components.size()),
        trial_(graph.components.size(), -1),
        on_rank_(graph.ranks) {
    for (const Vertex& vertex : graph.vertices)
      busy_[vertex.component] +=
          graph.components[vertex.component].duration() * graph.tasks[vertex.task].runs;
    std::iota(order_.begin(), order_.end(), 0);
    const auto weight = [&](int component) {
      return std::pair{graph.components[component].shards, busy_[component]};
    };
    std::stable_sort(order_.begin(), order_.end(),
                     [&](int a, int b) { return weight(a) > weight(b); });
    for (std::size_t i = 1; i < order_.size(); ++i)
      slices_nest_ = slices_nest_ && weight(order_[i - 1]).first % weight(order_[i]).first == 0;
  }

  FixedAssignment run() {
    place(0, 0);
    return best_;
  }

 private:
  double load_of(int rank) const {
    double load = 0;
    for (const int component : on_rank_[rank]) load += busy_[component];
    return load;
  }

  double busiest_link() const {
    std::vector<double> sending(graph_.islands.size());
    for (const Vertex& vertex : graph_.vertices) {
      for (const int input : vertex.inputs) {
        const int from = trial_[graph_.vertices[input].component];
        const int to = trial_[vertex.component];
        if (from < 0 || to < 0 || graph_.island_of(from) == graph_.island_of(to)) continue;
        sending[graph_.island_of(from)] +=
            crossing_.per_byte * static_cast<double>(graph_.component_of(input).output_bytes) *
            graph_.tasks[vertex.task].runs;
      }
    }
    return *std::max_element(sending.begin(), sending.end());
  }

  /// Returns (load of the busiest rank, first rank) for each slice, in ascending order. Slices of
  /// one island that hold the same components are equivalent, so only one of them is returned.
  std::vector<std::pair<double, int>> slices_to_try(const Component& component) const {
    std::vector<std::pair<double, int>> slices;
    std::set<std::pair<int, std::vector<int>>> seen;
    for (const int first : graph_.slices_for(component)) {
      if (slices_nest_ && !seen.emplace(graph_.island_of(first), on_rank_[first]).second) continue;
      double load = 0;
      for (int rank = first; rank < first + component.shards; ++rank)
        load = std::max(load, load_of(rank));
      slices.emplace_back(load, first);
    }
    std::sort(slices.begin(), slices.end());
    return slices;
  }

  void place(std::size_t placed, double lower_bound) {
    if (lower_bound >= best_.length * (1 - 1e-9)) return;
    if (effort_ > max_effort && !best_.first_ranks.empty()) {
      best_.is_best = false;
      return;
    }
    if (placed == order_.size()) {
      effort_ += static_cast<double>(graph_.invocations) *
                 static_cast<double>(graph_.vertices.size() + graph_.ranks);
      const double length = schedule_ahead(graph_, {.crossing = crossing_, .fixed = trial_}).length;
      if (length < best_.length) best_ = {trial_, length, best_.is_best};
      return;
    }
    const int component = order_[placed];
    const int shards = graph_.components[component].shards;
    for (const auto& [load, first] : slices_to_try(graph_.components[component])) {
      effort_ += static_cast<double>(graph_.vertices.size() + graph_.ranks);
      trial_[component] = first;
      for (int rank = first; rank < first + shards; ++rank) on_rank_[rank].push_back(component);
      place(placed + 1, std::max({lower_bound, load + busy_[component], busiest_link()}));
      for (int rank = first; rank < first + shards; ++rank) on_rank_[rank].pop_back();
    }
    trial_[component] = -1;
  }

  const Graph& graph_;
  CrossingCost crossing_;
  std::vector<int> order_;
  std::vector<double> busy_;  ///< Each component's total seconds on each of its ranks.
  std::vector<int> trial_;
  std::vector<std::vector<int>> on_rank_;
  bool slices_nest_ = true;
  double effort_ = 0;
  FixedAssignment best_{{}, HUGE_VAL, true};
};

}  // namespace

FixedAssignment best_fixed_assignment(const Graph& graph, CrossingCost crossing) {
  return AssignmentSearch{graph, crossing}.run();
}

}  // namespace gradex::measure
