#pragma once

#include <vector>

#include "workload/layout.hpp"
#include "workload/model.hpp"

namespace gradex::workload {

/// Why the model cannot be partitioned by this layout, or empty if it can.
std::string misfit(const Model& model, const Layout& layout);

/// The layers of one rank of a pipeline stage, reduced to its operator shard and its experts.
/// Stages are consecutive layers with nearly equal work.
std::vector<Layer> stage_layers(const Model& model, const Layout& layout, int stage);

}  // namespace gradex::workload
