#pragma once

#include <span>
#include <string_view>

#include "workload/layout.hpp"
#include "workload/model.hpp"

namespace gradex::workload {

/// A workload given by its messages and times. On fewer ranks it has fewer stages, shards or
/// experts, and each rank keeps the load that it has at full size.
struct Proxy {
  std::string_view name;
  int full_ranks;
  Layout (*layout)(int ranks);
  Model (*model)(const Layout&);
};

std::span<const Proxy> proxies();

}  // namespace gradex::workload
