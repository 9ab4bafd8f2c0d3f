#include <algorithm>

#include "core/random.hpp"
#include "measure/probe/probe_context.hpp"
#include "measure/probe/rounds.hpp"

namespace gradex::measure {

std::vector<records::Record> probe_bisection(ProbeContext& context) {
  const ProbeOptions& options = context.options;
  const int ends = context.topology.ends();
  const int flows = ends / 2 * 2;
  std::vector<double> samples;  // Each pairing's time at the mean bandwidth of its flows.
  double slowest_us = 0;
  for (int i = 0; i < options.permutations; ++i) {
    context.show_progress("bisection, pairing", i, options.permutations);
    const int peer =
        context.peer_at(random_partners(ends, mix64(options.seed) + i)[context.own_end()]);
    const auto exchange = [&] { return context.timer.stream(peer, peer, options.flow_bytes); };
    context.timer.clear_received();
    exchange();
    context.world.barrier();
    // An idle emulated link allows a burst, so this untimed message uses that up.
    if (context.placement.emulation) context.timer.stream(peer, peer, options.flow_bytes / 8);
    std::vector<double> times(ends);
    times[context.own_end()] = 1e6 * exchange().count();
    context.world.max_over_ranks(times);
    context.timer.require_intact();
    double rates = 0;
    for (const double time : times) rates += time > 0 ? 1 / time : 0;
    samples.push_back(flows / rates);
    slowest_us = std::max(slowest_us, *std::max_element(times.begin(), times.end()));
  }
  records::ProbeResult row = context.row(records::ProbeTest::bisection, options.flow_bytes,
                                         records::summarize(samples), context.flow_bytes());
  row.bisection_gbs = row.bandwidth_gbs * flows / 2;
  row.slowest_gbs = context.flow_bytes() / slowest_us / 1e3;
  return {row};
}

}  // namespace gradex::measure
