#pragma once

#include "core/text_file.hpp"
#include "dispatch/graph.hpp"

namespace gradex {

inline constexpr int most_runs = 100'000;

/// Reads the TOML of docs/dispatch.md. The graph is yet to be laid out.
Graph read_graph(const TextFile& file);

}  // namespace gradex
