#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "cli/commands.hpp"
#include "cli/exchange_flags.hpp"
#include "cli/fabric_flags.hpp"
#include "cli/forecast_flags.hpp"
#include "cli/log.hpp"
#include "cli/output_flags.hpp"
#include "core/text.hpp"
#include "model/calibration.hpp"
#include "results/cells.hpp"
#include "results/table.hpp"

namespace gradex {
namespace {

/// A stream's time for a message is a lone one's only where the bytes outweigh all else.
constexpr std::size_t shortest_streamed_bytes = MiB;

class ObservationReader {
 public:
  explicit ObservationReader(const Arguments& arguments) : arguments_{arguments} {}

  void read(const Record& row, const Record& run) {
    const bool of_probe = row.at("record") == "probe";
    if ((!of_probe && row.at("record") != "result") || row.at("status") == "skipped") return;
    if (const std::string obstacle = obstacle_in(row); !obstacle.empty()) {
      ++left_out[obstacle];
      return;
    }
    if (row.at("kind") == "predicted")
      fail("this time is predicted; calibrate on measured or imported ones");
    const bool took_turns = row.at("kind") == "measured" && run.value("oversubscribed", false);
    if (took_turns && !arguments_.given("--allow-oversubscribed"))
      fail(
          "ranks took turns on CPUs in this run, so its times are not the network's; repeat it "
          "with a core for each rank, or give --allow-oversubscribed");
    Observation seen{.bytes = row.at("bytes"),
                     .segments = row.value("segments", std::size_t{1}),
                     .seconds = row.at("time_us").get<double>() / 1e6};
    const std::string test = row.at(of_probe ? "test" : "collective");
    const std::string obstacle = test == "latency" || test == "pingpong" || test == "bandwidth"
                                     ? complete_message(seen, row, test)
                                     : complete_collective(seen, row, test);
    if (!obstacle.empty() || !(seen.seconds > 0)) {
      ++left_out[obstacle.empty() ? "without a time" : obstacle];
    } else {
      observations.push_back(seen);
      oversubscribed = oversubscribed || took_turns;
    }
  }

  std::vector<Observation> observations;
  std::map<std::string, int> left_out;
  bool oversubscribed = false;

 private:
  /// Why the simulator has no counterpart of the row, whatever it timed; empty if it may have one.
  static std::string obstacle_in(const Record& row) {
    if (row.at("status") != "ok") return "that failed";
    if (row.value("operation", "sum") != "sum") return "of reductions other than a sum";
    if (row.value("concurrent_groups", 1) > 1) return "of groups that ran at the same time";
    return "";
  }

  static std::string complete_message(Observation& seen, const Record& row,
                                      const std::string& test) {
    if (test == "bandwidth" && seen.bytes < shortest_streamed_bytes)
      return "of streaming bandwidth below 1 MiB";
    if (row.value("path", "").ends_with("far")) return "of a probe's far paths";
    if (row.value("path", "") == "node" || (!row.contains("path") && row.value("nodes", 2) == 1))
      seen.ranks_per_node = 2;
    return "";
  }

  std::string complete_collective(Observation& seen, const Record& row,
                                  const std::string& test) const {
    const auto& names = collective_names.names;
    if (std::find(names.begin(), names.end(), test) == names.end()) return "of " + test;
    if (seen.bytes == 0) return "of no bytes";
    if (row.value("transport", "").starts_with("shared")) return "through shared memory";
    const Algorithm* algorithm =
        schedule_followed_by(row.value("chosen", row.at("algorithm").get<std::string>()));
    if (!algorithm && arguments_.given("--as"))
      algorithm = schedule_followed_by(find_algorithm(arguments_.text("--as")).name);
    if (!algorithm) return "of a library whose algorithm is not known (name it with --as)";
    seen.collective = collective_names(test);
    if (!algorithm->serves(seen.collective))
      return fmt::format("of {}, which {} does not do", test, algorithm->name);
    if (algorithm->pick_servers || algorithm->uses_groups)
      return "of algorithms with groups or servers";
    seen.algorithm = algorithm;
    seen.ranks = row.at("ranks");
    if (seen.ranks < 2) return "of one rank";
    seen.ranks_per_node =
        ceil_div(seen.ranks, std::clamp(row.value("nodes", seen.ranks), 1, seen.ranks));
    return "";
  }

  const Arguments& arguments_;
};

std::string subject_of(const Observation& seen) {
  if (!seen.algorithm) return seen.ranks_per_node > 1 ? "one message in a node" : "one message";
  return fmt::format("{} by {} on {}", collective_names[seen.collective], seen.algorithm->name,
                     counted(seen.ranks, "rank"));
}

void show_fit(Output& output, std::span<const Observation> observations, const Calibration& fit) {
  std::map<std::string, std::vector<double>> errors;
  for (std::size_t i = 0; i < observations.size(); ++i) {
    const Observation& seen = observations[i];
    const double error = fit.left_out[i] / seen.seconds - 1;
    errors[subject_of(seen)].push_back(std::abs(error));
    output.record({{"record", "fit_point"},
                   {"subject", subject_of(seen)},
                   {"bytes", seen.bytes},
                   {"observed_us", rounded(1e6 * seen.seconds)},
                   {"predicted_us", rounded(1e6 * fit.left_out[i])},
                   {"error", rounded(error)}});
  }
  TextTable rows{{"error where left out of the fit", "points", "median", "worst"}};
  for (const auto& [subject, own] : errors)
    rows.push_back({subject, std::to_string(own.size()), format_percent(summarize(own).median),
                    format_percent(*std::max_element(own.begin(), own.end()))});
  rows.push_back({"all", std::to_string(observations.size()), format_percent(*fit.machine.error)});
  output.record({{"record", "calibration"},
                 {"points", observations.size()},
                 {"error", rounded(*fit.machine.error)},
                 {"machine", machine_text(fit.machine)}});
  output.text(machine_text(fit.machine) + "\n" + format_table("<>>>", rows));
}

int calibrate_machine(const Arguments& arguments) {
  if (!arguments.given("--fabric"))
    fail("name the fabric that was measured, as in --fabric torus:4x4x4");
  const Fabric fabric = arguments.value("--fabric", load_fabric);
  OutputOptions options = output_options(arguments);
  const auto path = std::exchange(options.path, std::nullopt);
  ObservationReader reader{arguments};
  for (const std::string& file : result_paths(arguments))
    read_results_or_log(read_log(file), import_options(arguments))
        .for_each([&](const Record& row, const Record& run) { reader.read(row, run); });
  if (path) OutputFile::require_free(*path, options.overwrite);
  std::vector<std::string> left_out;
  left_out.reserve(reader.left_out.size());
  for (const auto& [why, count] : reader.left_out)
    left_out.push_back(fmt::format("{} {}", counted(count, "row"), why));
  if (!left_out.empty()) log_warning(fmt::format("left out {}", fmt::join(left_out, "; ")));
  Calibration fit =
      calibrate(reader.observations, fabric, arguments.value("--mapping", mapping_names),
                arguments.optional_value("--routing", routing_names));
  fit.machine.oversubscribed = reader.oversubscribed;
  if (std::all_of(reader.observations.begin(), reader.observations.end(),
                  [](const Observation& seen) { return seen.ranks_per_node >= seen.ranks; })) {
    log_warning("every row is from a single node, so the fit says nothing about the links");
    if (!arguments.given("--routing")) fit.machine.routing.reset();
  }
  if (fit.machine.host.sum_per_byte == 0)
    log_warning(
        "no row sums anything, so sums stay free, and the error speaks only for single messages");
  if (path) OutputFile{*path, options.overwrite}.write(machine_text(fit.machine));
  Output output{options,
                {"fit_point", {"subject", "bytes", "observed_us", "predicted_us", "error"}}};
  output.record(run_record(arguments.command_line()));
  show_fit(output, reader.observations, fit);
  for (const std::string& doubt : fit.machine.doubts())
    output.text("\n" + wrap_text(doubt, page_width));
  output.text(path ? fmt::format("\nWrote {}, for --machine.\n", *path)
                   : "\nKeep it with --output FILE.toml, for --machine.\n");
  output.end(Ending::complete);
  return exit_success;
}

}  // namespace

Command calibrate_command() {
  std::vector<Flag> flags = with_output_flags(joined_flags(
      {{{"results", "FILE...", "Result files, or logs that 'gradex import' reads", "", true},
        fabric_flag("The fabric that they were measured on"),
        mapping_flag(),
        Flag{"--routing", "NAME", "spread or single (default: the one that fits better)"}.among(
            routing_names.list()),
        Flag{"--as", "NAME",
             "Take a library's times for this algorithm's; if unsure, keep the one with the least "
             "error"}
            .among(algorithm_names()),
        {"--allow-oversubscribed", "", "Accept runs whose ranks took turns on CPUs"},
        log_ranks_flag()},
       import_flags()}));
  return {.name = "calibrate",
          .summary = "Fit link and host costs to results, and write a machine file",
          .flags = with_output_as({"TOML", ".toml"}, "The machine file to write, as TOML", flags),
          .examples =
              "  gradex calibrate probe.jsonl sweep.jsonl --fabric fattree:leaves=2,hosts=8 "
              "--output loan.toml\n",
          .run = calibrate_machine};
}

}  // namespace gradex
