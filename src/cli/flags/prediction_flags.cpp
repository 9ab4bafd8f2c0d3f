#include "cli/flags/prediction_flags.hpp"

#include "cli/flags/exchange_flags.hpp"
#include "topology/host/host.hpp"

namespace gradex {

std::vector<Flag> prediction_flags() {
  return {{"--machine", "FILE",
           "Link and host costs from 'gradex calibrate' (default: only the fabric's link rates and "
           "latencies)"},
          Flag{"--routing", "NAME",
               "spread (all shortest paths) or single (default: from --machine, or spread)"}
              .among(routing_names.list()),
          {"--ranks", "N", "Number of ranks (default: enough to fill all endpoints)"},
          {"--ranks-per-node", "N", "Ranks on each endpoint (default: from --machine, or 1)"},
          tuning_flag()};
}

Machine machine_of(const Arguments& arguments) {
  return arguments.given("--machine") ? read_machine(arguments.text("--machine")) : Machine{};
}

ScenarioOptions scenario_options(const Arguments& arguments, const Machine& machine) {
  ScenarioOptions options{
      .routing = arguments.optional_value("--routing", routing_names)
                     .value_or(machine.routing.value_or(Routing::spread)),
      .ranks = arguments.optional_integer("--ranks", 1, max_rank_count),
      .ranks_per_node =
          arguments.optional_integer("--ranks-per-node", 1, 1024).value_or(machine.ranks_per_node)};
  std::string table = arguments.text("--tuning");
  if (table.empty()) table = environment("GRADEX_TUNING").value_or("");
  if (!table.empty()) {
    options.tuning =
        std::make_shared<SelectionTable>(TextFile::read(table, SelectionTable::max_file_bytes));
  }
  return options;
}

}  // namespace gradex
