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

namespace gradex {
namespace {

std::function<Graph(int)> graph_source(const Arguments& arguments) {
  std::optional<Graph> from_file;
  if (arguments.given("graph")) {
    if (arguments.given("--example")) fail("give a file or --example, not both");
    const std::vector<std::string> examples = graph_example_names.list();
    const std::string path = arguments.text("graph");
    if (std::find(examples.begin(), examples.end(), path) != examples.end() &&
        !std::filesystem::exists(path))
      fail("there is no file {0}; the built-in graph is --example {0}", path);
    from_file = read_graph(TextFile::read(path, 4 * MiB));
  }
  return [from_file, example = arguments.value("--example", graph_example_names),
          runs = arguments.optional_integer("--runs", 1, max_runs)](int ranks) {
    Graph graph =
        from_file ? *from_file : read_graph({"the example", example_graph(example, ranks)});
    for (GraphTask& task : graph.tasks) task.runs = runs.value_or(task.runs);
    return graph;
  };
}

DispatchOptions dispatch_options(const Arguments& arguments) {
  return {.graph_for = graph_source(arguments),
          .policies = arguments.enum_set("--policy", policy_names),
          .ahead = arguments.integer("--ahead", 1, 10'000),
          .searches_overhead = !arguments.given("--no-hiding"),
          .compute_kind = arguments.value("--compute-on", compute_kind_names),
          .plan = single_exchange(arguments).plan,
          .fabric = fabric_options(arguments),
          .timeline_path = timeline_path(arguments),
          .timing = repetitions(arguments)};
}

int measure_dispatch(const Arguments& arguments) {
  if (arguments.given("--print")) {
    if (arguments.given("graph")) fail("--print shows a built-in example; leave the file out");
    if (is_first_task())
      write_standard_output(
          example_graph(arguments.value("--example", graph_example_names), min_example_ranks));
    return exit_success;
  }
  const DispatchOptions options = dispatch_options(arguments);
  return run_parallel(arguments, [&](Job& job) { run_dispatch(job, options); });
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
                .among(graph_example_names.list()),
            {"--print", "", "Print the example as a file for 4 ranks, and run nothing"},
            Flag{"--policy", "A,B|all", "Scheduling policies: static, sequential or pathways",
                 "all"}
                .among(policy_names.list()),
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

}  // namespace gradex
