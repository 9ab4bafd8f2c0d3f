#pragma once

#include <optional>

#include "model/machine.hpp"
#include "model/step_forecast.hpp"
#include "results/record.hpp"

namespace gradex {

/// The keys that say what was assumed: fabric, mapping, routing, ranks and nodes.
Record scenario_keys(const Scenario& scenario);
/// Those of a workload, as `step` records them.
Record workload_labels(const Workload& workload);
/// The bottleneck, and the bytes on the busiest link.
Record strain_keys(const Strain& strain, const Fabric& fabric, const Costs& costs);

/// Sentences on what may make a prediction mislead.
std::vector<std::string> cautions_about(const Scenario& scenario, const Machine& machine);

/// A `loads` record, for a picture; nothing for a fabric too large to draw.
std::optional<Record> loads_record(const Fabric& fabric, const Strain& strain,
                                   const std::string& title);

}  // namespace gradex
