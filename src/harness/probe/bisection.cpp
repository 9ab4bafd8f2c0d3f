#include <algorithm>

#include "core/random.hpp"
#include "harness/probe/site.hpp"
#include "survey/rounds.hpp"

namespace gradex {

std::vector<Record> probe_bisection(ProbeSite& site) {
  const ProbeOptions& options = site.options;
  const int ends = site.terrain.ends();
  const int flows = ends / 2 * 2;
  std::vector<double> samples;  // Each pairing's time at the mean bandwidth of its flows.
  double slowest_us = 0;
  for (int i = 0; i < options.permutations; ++i) {
    site.show_progress("bisection, pairing", i, options.permutations);
    const int peer =
        site.peer_at(random_partners(ends, scramble(options.seed) + i)[site.own_end()]);
    const auto exchange = [&] { return site.wire.stream(peer, peer, options.flow_bytes); };
    site.wire.clear_received();
    exchange();
    site.world.barrier();
    // An idle emulated link allows a burst, so this untimed message uses that up.
    if (site.placing.emulation) site.wire.stream(peer, peer, options.flow_bytes / 8);
    std::vector<double> times(ends);
    times[site.own_end()] = 1e6 * exchange().count();
    site.world.max_over_ranks(times);
    site.wire.require_intact();
    double rates = 0;
    for (const double time : times) rates += time > 0 ? 1 / time : 0;
    samples.push_back(flows / rates);
    slowest_us = std::max(slowest_us, *std::max_element(times.begin(), times.end()));
  }
  ProbeResult row =
      site.row(ProbeTest::bisection, options.flow_bytes, summarize(samples), site.flow_bytes());
  row.bisection_gbs = row.bandwidth_gbs * flows / 2;
  row.slowest_gbs = site.flow_bytes() / slowest_us / 1e3;
  return {row};
}

}  // namespace gradex
