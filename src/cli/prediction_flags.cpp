#include "cli/prediction_flags.hpp"

#include "cli/exchange_flags.hpp"
#include "cli/log.hpp"
#include "cli/output_flags.hpp"
#include "imports/test_names.hpp"
#include "machine/host.hpp"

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

Flag log_ranks_flag() {
  return {"--ranks", "N", "Number of ranks in a log's collectives, if the log does not say"};
}

std::vector<Flag> import_flags() {
  return {{"--nodes", "N", "Number of nodes in a log's tests, if the log does not say"},
          Flag{"--collective", "NAME", "The collective that a log timed, if the log does not say"}
              .among(collective_names.list())};
}

ImportOptions import_options(const Arguments& arguments) {
  return {arguments.optional_integer("--ranks", 1, max_rank_count),
          arguments.optional_integer("--nodes", 1, max_rank_count),
          arguments.optional_value("--collective", [](std::string_view name) {
            const std::vector<std::string>& names = imported_test_names();
            return names[find_name(usual_collective(name), names, "collective")];
          })};
}

std::vector<ResultFile> read_results_or_logs(const Arguments& arguments) {
  std::vector<ResultFile> files;
  for (const std::string& path : result_paths(arguments))
    files.push_back(read_results_or_log(read_log(path), import_options(arguments), log_warning));
  return files;
}

}  // namespace gradex
