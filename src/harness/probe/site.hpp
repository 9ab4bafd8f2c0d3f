#pragma once

#include "harness/probe/probe.hpp"
#include "harness/probe/wire.hpp"
#include "survey/terrain.hpp"

namespace gradex {

/// What the parts of a probe share. An end is a host, or a rank if there is only one host. A flow
/// between hosts runs between their first ranks, their second ranks and so on at once: its lanes.
struct ProbeSite {
  /// Collective.
  ProbeSite(Job& running, const ProbeOptions& asked, const Placing& placed);

  int own_end() const { return ends.group_of(world.rank()); }
  /// This rank's counterpart at another end; -1 for no end, or if this rank is in no lane.
  int peer_at(int end) const;
  double flow_bytes() const { return static_cast<double>(options.flow_bytes) * lanes; }
  /// A row for messages of `bytes`. `time_us` is that of moving `moved_bytes`.
  ProbeResult row(ProbeTest test, std::size_t bytes, const Summary& time_us,
                  double moved_bytes = 0) const;
  /// Collective. Throws Interrupted after a signal.
  void show_progress(std::string_view what, std::size_t done, std::size_t of) const;

  Job& job;
  World& world;
  const ProbeOptions& options;
  const Placing& placing;
  Groups ends;
  int lanes;
  std::vector<std::string> hosts;  ///< By rank.
  Terrain terrain;
  Wire wire;
};

// Collective. The records are needed only where the output is.
std::vector<Record> probe_curves(ProbeSite& site);
std::vector<Record> probe_pairs(ProbeSite& site);
std::vector<Record> probe_bisection(ProbeSite& site);
std::vector<Record> probe_interference(ProbeSite& site);

}  // namespace gradex
