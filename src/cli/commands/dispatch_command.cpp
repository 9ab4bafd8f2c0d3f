#include <filesystem>

#include "cli/commands/commands.hpp"
#include "cli/flags/exchange_flags.hpp"
#include "cli/flags/fabric_flags.hpp"
#include "cli/flags/output_flags.hpp"
#include "cli/flags/workload_flags.hpp"
#include "cli/parallel.hpp"
#include "measure/dispatch/dispatch.hpp"
#include "measure/dispatch/examples.hpp"
#include "measure/dispatch/graph_file.hpp"

namespace gradex::cli {
namespace {

std::function<measure::Graph(int)> graph_source(const Arguments& arguments) {
  std::optional<measure::Graph> from_file;
  if (arguments.given("graph")) {
    if (arguments.given("--example")) fail("give a file or --example, not both");
    const std::vector<std::string> examples = measure::graph_example_names.list();
    const std::string path = arguments.text("graph");
    if (std::find(examples.begin(), examples.end(), path) != examples.end() &&
        !std::filesystem::exists(path))
      fail("there is no file {0}; the built-in graph is --example {0}", path);
    from_file = measure::read_graph(TextFile::read(path, 4 * MiB));
  }
  return [from_file, example = arguments.value("--example", measure::graph_example_names),
          runs = arguments.optional_integer("--runs", 1, measure::max_runs)](int ranks) {
    measure::Graph graph =
        from_file ? *from_file
                  : measure::read_graph({"the example", measure::example_graph(example, ranks)});
    for (measure::GraphTask& task : graph.tasks) task.runs = runs.value_or(task.runs);
    return graph;
  };
}

measure::DispatchOptions dispatch_options(const Arguments& arguments) {
  return {.graph_for = graph_source(arguments),
          .policies = arguments.enum_set("--policy", measure::policy_names),
          .ahead = arguments.integer("--ahead", 1, 10'000),
          .searches_overhead = !arguments.given("--no-hiding"),
          .compute_kind = arguments.value("--compute-on", measure::compute_kind_names),
          .plan = single_exchange(arguments).plan,
          .fabric = fabric_options(arguments),
          .timeline_path = arguments.optional_text("--timeline"),
          .timing = repetitions(arguments)};
}

int measure_dispatch(const Arguments& arguments) {
  if (arguments.given("--print")) {
    if (arguments.given("graph")) fail("--print shows a built-in example; leave the file out");
    if (is_first_task())
      records::write_standard_output(measure::example_graph(
          arguments.value("--example", measure::graph_example_names), measure::min_example_ranks));
    return exit_success;
  }
  return run_measurement<dispatch_options, measure::run_dispatch>(arguments);
}

}  // namespace

Command dispatch_command() {
  return {
      .name = "dispatch",
      .summary = "Compare static scheduling of multi-task models with a Pathways-style controller",
      .flags = with_job_flags(with_fabric_flags(joined_flags(
          {{{"graph", "FILE",
             "Islands, components and tasks, as TOML (default: a built-in example)"},
            Flag{"--example", "NAME",
                 "Built-in example for 4 or more ranks: multitask, pipeline or shares", "multitask"}
                .among(measure::graph_example_names.list()),
            {"--print", "", "Print the example as a file for 4 ranks, and run nothing"},
            Flag{"--policy", "A,B|all", "Scheduling policies: static, sequential or pathways",
                 "all"}
                .among(measure::policy_names.list()),
            {"--runs", "N",
             "Runs of each task in a pass; for a pipeline, its microbatches (default: from the "
             "file)"},
            {"--ahead", "N",
             "Maximum number of unfinished invocations that pathways queues on a rank", "8"},
            {"--no-hiding", "", "Skip the search for the compute time that hides dispatch"},
            compute_on_flag(),
            timeline_flag("a pass of each policy")},
           repetition_flags("passes", "500ms"),
           single_exchange_flags("Algorithm for the collectives within a component")}))),
      .examples =
          "  mpirun --oversubscribe -n 4 gradex dispatch --timeline trace.json\n"
          "  gradex dispatch --print > tasks.toml\n"
          "  mpirun --oversubscribe -n 4 gradex dispatch tasks.toml --policy static,pathways\n"
          "  gradex emulate --fabric fattree:leaves=2,hosts=2,uplinks=1,bw=20Mb/s -- dispatch\n",
      .run = measure_dispatch,
      .hints = {{"--microbatches", "set the number of microbatches with --runs N"},
                {"--trace", "write a Perfetto trace with --timeline FILE"}},
      .check_flags = [](const Arguments& arguments) { dispatch_options(arguments); }};
}

}  // namespace gradex::cli
