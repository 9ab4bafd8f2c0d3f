#pragma once

#include <string>

#include "core/names.hpp"

namespace gradex::measure {

enum class GraphExample { multitask, pipeline, shares };
inline constexpr EnumNames<GraphExample, 3> graph_example_names{
    "example", {"multitask", "pipeline", "shares"}};

inline constexpr int min_example_ranks = 4;

/// Returns the text of the example's TOML file, sized for `ranks` ranks.
std::string example_graph(GraphExample example, int ranks);

}  // namespace gradex::measure
