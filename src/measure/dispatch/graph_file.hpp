#pragma once

#include "core/text_file.hpp"
#include "measure/dispatch/graph.hpp"

namespace gradex::measure {

inline constexpr int max_runs = 100'000;

/// Reads the TOML format of docs/dispatch.md. The caller must then call Graph::lay_out().
Graph read_graph(const TextFile& file);

}  // namespace gradex::measure
