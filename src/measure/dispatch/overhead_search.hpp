#pragma once

#include "measure/dispatch/graph_runner.hpp"

namespace gradex::measure {

/// Finds the shortest compute time at which the controller costs under 10% of the throughput. It
/// times a chain of invocations, each ending in a short allreduce, on the island farthest from the
/// controller, with and without the controller. Every call is collective.
class OverheadSearch {
 public:
  OverheadSearch(Job& job, const Graph& graph, const DispatchOptions& options, Device& device,
                 bool slow_links);

  /// Doubles from 1 us until two times in a row are long enough. Gives up after 0.13 s.
  std::optional<Seconds> shortest_compute(Policy policy);

 private:
  double time_of(Policy policy);
  bool is_hidden(Policy policy, Seconds compute);

  Job& job_;
  Graph chain_;
  GraphRunner runner_;
};

}  // namespace gradex::measure
