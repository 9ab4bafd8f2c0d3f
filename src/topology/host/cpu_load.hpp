#pragma once

#include "topology/host/affinity.hpp"

namespace gradex::topology {

/// Clock ticks from /proc/stat for a set of CPUs, over all processes. Subtract two readings.
struct CpuTicks {
  double busy = 0;
  double total = 0;

  static CpuTicks now(const CpuList& cpus);

  CpuTicks operator-(CpuTicks earlier) const {
    return {busy - earlier.busy, total - earlier.total};
  }
  void operator+=(CpuTicks more) { *this = {busy + more.busy, total + more.total}; }
};

}  // namespace gradex::topology
