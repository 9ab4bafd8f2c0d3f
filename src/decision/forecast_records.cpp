#include "decision/forecast_records.hpp"

#include <algorithm>
#include <cmath>

#include "core/text.hpp"

namespace gradex {

Record scenario_keys(const Scenario& scenario) {
  return {{"ranks", scenario.ranks()},
          {"nodes", scenario.nodes.count()},
          {"fabric", scenario.fabric.spec()},
          {"mapping", mapping_names[scenario.options.mapping]},
          {"routing", routing_names[scenario.options.routing]}};
}

Record workload_labels(const Workload& workload) {
  return {{"model", workload.model.name},           {"parameters", workload.model.parameters()},
          {"layout", workload.layout.text()},       {"batch", workload.batch},
          {"microbatches", workload.microbatches},  {"scale", workload.scale},
          {"compute_basis", workload.compute_basis}};
}

Record strain_keys(const Strain& strain, const Fabric& fabric, const Costs& costs) {
  double most = 0;
  for (int link = 0; link < std::ssize(strain.link_busy); ++link)
    most =
        std::max(most, strain.link_busy[link] * fabric.cable_of(link).rate / costs.link_slowness);
  return {{"bottleneck", bottleneck_of(strain, fabric)},
          {"max_link_bytes", std::llround(rounded(most))}};
}

std::vector<std::string> cautions_about(const Scenario& scenario, const Machine& machine) {
  std::vector<std::string> cautions = machine.doubts();
  const bool shared_nodes = scenario.options.ranks_per_node > 1;
  if (shared_nodes && machine.host.copy_per_byte == 0)
    cautions.emplace_back("Copies within a node are free, since no machine file gives their rate.");
  if (!scenario.fabric.grid().empty() && !scenario.hints.grid) {
    cautions.emplace_back(
        "No kernel uses all ports of a grid with several ranks on a node, or of part of one, which "
        "puts grids at a disadvantage; "
        "take a node as one rank, with --ranks-per-node 1.");
  }
  if (machine.link_rate && machine.link_efficiency == 1 && scenario.fabric.rate_given()) {
    cautions.push_back(
        fmt::format("Links run at all of their bw=, since {} has no link_efficiency; calibrate "
                    "with the measured fabric's bw= to get one.",
                    machine.name));
  }
  if (const auto& table = scenario.options.tuning) {
    const auto rules = table->rules_for(scenario.ranks(), scenario.nodes.count());
    cautions.push_back(fmt::format("auto has {} for these ranks and nodes from {}.",
                                   counted(std::ssize(rules), "rule"), table->name()));
  }
  for (const std::string& warning : scenario.fabric.warnings()) cautions.push_back(warning + ".");
  return cautions;
}

std::optional<Record> loads_record(const Fabric& fabric, const Strain& strain,
                                   const std::string& title) {
  constexpr int most_drawn_links = 16'384;
  if (strain.link_busy.empty() || fabric.links() > most_drawn_links) return std::nullopt;
  const double most = *std::max_element(strain.link_busy.begin(), strain.link_busy.end());
  std::vector<long> percent;
  for (int link = 0; most > 0 && link < fabric.links(); link += 2)
    percent.push_back(
        std::lround(100 * std::max(strain.link_busy[link], strain.link_busy[link + 1]) / most));
  return Record{{"record", "loads"},
                {"kind", "predicted"},
                {"fabric", fabric.spec()},
                {"title", title},
                {"cable_percent", percent}};
}

}  // namespace gradex
