#pragma once

#include <string>

#include "core/names.hpp"

namespace gradex {

enum class GraphExample { multitask, pipeline, shares };
inline constexpr EnumNames<GraphExample, 3> graph_example_names{
    "example", {"multitask", "pipeline", "shares"}};

inline constexpr int fewest_example_ranks = 4;

/// As the file that a user would write for so many ranks.
std::string example_graph(GraphExample example, int ranks);

}  // namespace gradex
