#pragma once

#include <memory>
#include <string>

#include "machine/affinity.hpp"

struct hwloc_topology;

namespace gradex {

/// One host's packages, caches and cores, as hwloc sees them.
class Topology {
 public:
  static Topology local();

  std::string cpu_model() const;
  std::size_t largest_cache_bytes() const;

  /// One CPU of `allowed` for each of `ranks` ranks: neighbouring ranks close together, all spread
  /// over the machine, and no two on a core while another core is free.
  CpuList spread(const CpuList& allowed, int ranks) const;

  /// Binds the calling thread. Returns false where the system refuses.
  bool bind(const CpuList& cpus) const;

 private:
  Topology();

  std::shared_ptr<hwloc_topology> handle_;
};

}  // namespace gradex
