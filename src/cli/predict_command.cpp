#include <set>

#include "cli/commands.hpp"
#include "cli/fabric_flags.hpp"
#include "cli/forecast_flags.hpp"
#include "cli/output_flags.hpp"
#include "cli/prediction.hpp"
#include "cli/sweep_flags.hpp"
#include "cli/workload_flags.hpp"
#include "core/text.hpp"
#include "decision/forecast_records.hpp"
#include "referee/brief.hpp"
#include "results/step_result.hpp"
#include "results/table.hpp"

namespace gradex {
namespace {

enum class Engine { flow, simgrid };
constexpr EnumNames<Engine, 2> engine_names{"engine", {"flow", "simgrid"}};

/// Those of `run`, so that one command line serves both.
std::vector<Flag> predict_flags() {
  const std::set<std::string> of_timing{"--buffers", "--iters", "--warmup_iters",
                                        "--budget",  "--check", "--send-size"};
  std::vector<Flag> flags = sweep_flags();
  for (Flag& flag : flags) {
    if (of_timing.contains(flag.key())) flag.help = "Taken as by run, and ignored";
    if (flag.key() == "--datatype") flag.names = "-d,--wire,--datatype";
  }
  std::vector<Flag> of_steps =
      forecast_step_flags("Predict this model's training step, and no sweep", "");
  std::erase_if(of_steps, [](const Flag& flag) { return flag.key() == "--datatype"; });
  for (Flag& flag : of_steps) flag.repeats = flag.repeats || flag.key() == "--bucket";
  return with_output_flags(joined_flags(
      {{fabric_flag("The fabric"), mapping_flag(),
        Flag{"--engine", "NAME", "flow, or simgrid as a referee on single paths", "flow"}.among(
            engine_names.list())},
       forecast_flags(),
       flags,
       of_steps}));
}

void require_fit_for_simgrid(const Arguments& arguments, const Machine& machine,
                             const ScenarioOptions& options) {
  if (arguments.given("--routing") && options.routing != Routing::single)
    fail("SimGrid has one path for a message; use --routing single");
  if (machine.host.has_host_terms() || options.ranks_per_node > 1 || arguments.given("--model"))
    fail(
        "SimGrid referees collectives on links alone; leave out --model, host costs and several "
        "ranks a node");
  simgrid_program();
}

std::string prediction_heading(const Prediction& asked) {
  const Scenario& scenario = asked.scenario;
  const Machine& machine = asked.machine;
  std::string text =
      fmt::format("Times are predicted by {} for {} on {}, {} mapping, {} routing. ",
                  asked.by_simgrid ? "SimGrid" : "the flow engine",
                  counted(scenario.ranks(), "rank"), scenario.fabric.spec(),
                  mapping_names[scenario.options.mapping], routing_names[scenario.options.routing]);
  text += machine.name.empty() ? "Only links cost time; --machine adds the hosts."
                               : fmt::format("Costs are from {}.", machine.name);
  if (machine.error)
    text += fmt::format(" Its median error on left-out points was {:.0f}%.", 100 * *machine.error);
  for (const std::string& caution : cautions_about(scenario, machine)) text += " " + caution;
  return wrap_text(text, page_width);
}

int predict(const Arguments& arguments) {
  if (!arguments.given("--fabric"))
    fail("name the fabric, as in --fabric hxmesh:board=2x2,grid=16x16");
  const bool of_steps = arguments.given("--model");
  for (const char* flag :
       {"--compute", "--layout", "--microbatches", "--bucket", "--batch", "--sequence"}) {
    if (!of_steps && arguments.given(flag)) fail("{} needs --model", flag);
  }
  for (const char* flag : {"--minbytes", "--maxbytes", "--collective"}) {
    if (of_steps && arguments.given(flag)) fail("{} is for a sweep; leave it or --model out", flag);
  }
  const SweepOptions sweep = sweep_settings(arguments);
  const Machine machine = machine_of(arguments);
  const Fabric fabric = arguments.value("--fabric", load_fabric);
  ScenarioOptions options = scenario_options(arguments, machine);
  const bool by_simgrid = arguments.value("--engine", engine_names) == Engine::simgrid;
  if (by_simgrid) require_fit_for_simgrid(arguments, machine, options);
  if (by_simgrid) options.routing = Routing::single;
  options.mapping = arguments.value("--mapping", mapping_names);
  options.seed = sweep.timing.seed;
  options.plan = sweep.plan;
  const OutputOptions where = output_options(arguments);
  if (where.path) OutputFile::require_free(*where.path, where.overwrite);

  const Scenario scenario{fabric, options};
  const Prediction asked{arguments, sweep, scenario, machine, by_simgrid};
  const Predicted predicted = of_steps ? predict_steps(asked) : predict_sweep(asked);
  CsvLayout columns = of_steps ? step_columns() : result_columns();
  columns.columns.insert(
      columns.columns.end(),
      {"routing", "method", "bottleneck", of_steps ? "schedule_bound_us" : "lower_bound_us"});
  Output output{where, columns};
  Record run = run_record(arguments.command_line());
  run.update(scenario_keys(scenario));
  if (!machine.name.empty()) run["machine"] = machine_text(machine);
  if (options.tuning) {
    run["tuning"] = {
        {"file", options.tuning->name()},
        {"rules", options.tuning->rules_for(scenario.ranks(), scenario.nodes.count())}};
  }
  output.record(run);
  output.rows(predicted.records);
  output.text(prediction_heading(asked) + (of_steps ? "" : "\n") + predicted.text);
  output.end(Ending::complete);
  return exit_success;
}

}  // namespace

Command predict_command() {
  return {.name = "predict",
          .summary = "Time collectives or a training step on any fabric, at full scale, by a model",
          .flags = predict_flags(),
          .examples =
              "  gradex predict --fabric hxmesh:board=2x2,grid=16x16 -b 1M -e 1G -f 32\n"
              "  gradex predict --fabric fattree:endpoints=1024,taper=2 --model llama3-8b -d bf16\n"
              "  gradex predict --fabric torus:8x8 --algo ring -b 1G -e 1G --engine simgrid\n",
          .run = predict};
}

}  // namespace gradex
