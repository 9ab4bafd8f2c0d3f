#include "cli/forecast_flags.hpp"

#include "cli/exchange_flags.hpp"
#include "cli/log.hpp"

namespace gradex {

std::vector<Flag> forecast_flags() {
  return {
      {"--machine", "FILE", "Link and host costs from 'gradex calibrate' (default: links alone)"},
      Flag{"--routing", "NAME",
           "spread over all shortest paths, or single (default: the machine's, or spread)"}
          .among(routing_names.list()),
      {"--ranks", "N", "Use only so many (default: all endpoints)"},
      {"--ranks-per-node", "N", "Ranks on each endpoint (default: the machine's, or 1)"}};
}

Machine machine_of(const Arguments& arguments) {
  return arguments.given("--machine") ? read_machine(arguments.text("--machine")) : Machine{};
}

ScenarioOptions scenario_options(const Arguments& arguments, const Machine& machine) {
  return {
      .routing = arguments.optional_value("--routing", routing_names)
                     .value_or(machine.routing.value_or(Routing::spread)),
      .ranks = arguments.optional_integer("--ranks", 1, most_ranks),
      .ranks_per_node =
          arguments.optional_integer("--ranks-per-node", 1, 1024).value_or(machine.ranks_per_node)};
}

Flag log_ranks_flag() {
  return {"--ranks", "N", "The ranks of a log's collectives, if it does not say"};
}

std::vector<Flag> import_flags() {
  return {{"--nodes", "N", "The nodes of a log's collectives, if it does not say"},
          Flag{"--collective", "NAME", "What a log timed, if it does not say"}.among(
              collective_names.list())};
}

ImportOptions import_options(const Arguments& arguments) {
  return {arguments.optional_integer("--ranks", 1, most_ranks),
          arguments.optional_integer("--nodes", 1, most_ranks),
          arguments.optional_value("--collective",
                                   [](std::string_view name) { return std::string{name}; })};
}

ResultFile read_results_or_log(const TextFile& file, const ImportOptions& options) {
  if (is_result_file(file)) return ResultFile{file};
  const Imported imported = import_results(file, options);
  for (const std::string& warning : imported.warnings) log_warning(warning);
  std::string text = to_json_line(run_record("gradex import " + file.name()));
  for (const Record& result : imported.results) text += to_json_line(result);
  return ResultFile{
      TextFile{file.name(), text + to_json_line({{"record", "end"}, {"status", "complete"}})}};
}

}  // namespace gradex
