#pragma once

#include <vector>

#include "workload/layout.hpp"
#include "workload/model.hpp"

namespace gradex {

/// Why the model cannot be cut as the layout asks; empty if it can.
std::string misfit(const Model& model, const Layout& layout);

/// What one rank of a pipeline stage holds and does: its layers, its operator shard of them, and
/// its experts. Stages are runs of layers with work as equal as may be.
std::vector<Layer> stage_layers(const Model& model, const Layout& layout, int stage);

}  // namespace gradex
