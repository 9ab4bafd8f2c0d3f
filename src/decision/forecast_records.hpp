#pragma once

#include <optional>

#include "model/machine.hpp"
#include "model/step_forecast.hpp"
#include "results/decision_records.hpp"

namespace gradex {

FabricLabels fabric_labels(const Scenario& scenario);
std::size_t busiest_link_bytes(const Strain& strain, const Fabric& fabric, const Costs& costs);

/// Sentences on what may make a prediction mislead.
std::vector<std::string> cautions_about(const Scenario& scenario, const Machine& machine);

/// A `loads` record, for a picture; nothing for a fabric too large to draw.
std::optional<LoadsRecord> loads_record(const Fabric& fabric, const Strain& strain,
                                        const std::string& title);

}  // namespace gradex
