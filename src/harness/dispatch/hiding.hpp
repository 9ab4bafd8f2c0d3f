#pragma once

#include "harness/dispatch/passes.hpp"

namespace gradex {

/// Finds how long nodes must compute for a controller to cost under a tenth of the throughput. It
/// times a chain of nodes across the island farthest from the controller, each ending in a short
/// allreduce, with and without the controller. Every call is collective.
class HidingSearch {
 public:
  HidingSearch(Job& job, const Graph& graph, const DispatchOptions& options, Device& device,
               bool slow_links);

  /// Doubling from a microsecond, until two times in a row are enough. Nothing if 0.13 s is not.
  std::optional<Seconds> shortest_compute(Policy policy);

 private:
  double time_of(Policy policy);
  bool is_hidden(Policy policy, Seconds compute);

  Job& job_;
  Graph chain_;
  Passes passes_;
};

}  // namespace gradex
