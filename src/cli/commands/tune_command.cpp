#include <filesystem>
#include <set>

#include "analyze/tune/open_mpi_rules.hpp"
#include "cli/commands/commands.hpp"
#include "cli/flags/output_flags.hpp"
#include "cli/log.hpp"
#include "collectives/catalogue.hpp"
#include "comm/runtime/forced_algorithm.hpp"
#include "core/text.hpp"
#include "core/text_table.hpp"
#include "records/analysis_records.hpp"
#include "records/cells.hpp"

namespace gradex::cli {
namespace {

void show_choices(records::Output& output, const analyze::TuningData& data,
                  std::span<const analyze::Choice> choices, const std::string& target,
                  std::string_view title) {
  if (choices.empty()) return;
  TextTable rows{{"collective", "ranks", "nodes", "groups", "from", "to", "algorithm",
                  "over " + target + " as it ran"}};
  for (const auto& [rule, speedup] : choices) {
    const comm::JobShape& shape = rule.shape;
    output.record(records::SelectionRecord{
        *data.kind, target, std::string{comm::collective_names[shape.collective]}, shape.ranks,
        shape.nodes, shape.groups, rule.from_bytes, rule.to_bytes,
        std::string{rule.algorithm->name}, speedup});
    rows.push_back({std::string{comm::collective_names[shape.collective]},
                    std::to_string(shape.ranks), std::to_string(shape.nodes),
                    std::to_string(shape.groups), format_size(rule.from_bytes),
                    format_size(rule.to_bytes), std::string{rule.algorithm->name},
                    speedup ? format_ratio(*speedup) : "-"});
  }
  output.text(fmt::format("For {}, from {} times:\n{}\n", title, records::kind_names[*data.kind],
                          format_table("<>>>>><>", rows)));
}

void require_free_files(const Arguments& arguments) {
  std::set<std::filesystem::path> named;
  for (const std::string& path : arguments.all("results"))
    named.insert(std::filesystem::weakly_canonical(path));
  for (const char* flag : {"--table", "--rules", "--output"}) {
    if (!arguments.given(flag)) continue;
    if (!named.insert(std::filesystem::weakly_canonical(arguments.text(flag))).second)
      fail("{} needs a file of its own", flag);
    records::OutputFile::require_free(arguments.text(flag), arguments.given("--force"));
  }
}

int tune_from_files(const Arguments& arguments) {
  const analyze::TuningData data{read_results(arguments)};
  for (const std::string& warning : data.warnings) log_warning(warning);
  const std::vector<analyze::Choice> ours =
      analyze::choose(data, analyze::TuningTarget::gradex_auto);
  const std::vector<analyze::Choice> theirs =
      analyze::one_shape_for_each_size(analyze::choose(data, analyze::TuningTarget::open_mpi));
  if (theirs.empty() && arguments.given("--rules"))
    fail(
        "--rules needs times of Open MPI's own algorithms; take them with 'gradex run --algo "
        "mpi:all'");
  if (ours.empty() && (theirs.empty() || arguments.given("--table")))
    fail("the files compare no two algorithms at any size; use those of 'gradex run --algo all'");
  require_free_files(arguments);

  records::Output output{output_options(arguments),
                         records::csv_layout<records::SelectionRecord>()};
  output.begin(records::RunRecord::starting(arguments.command_line()));
  show_choices(output, data, ours, "auto", "auto");
  show_choices(output, data, theirs, std::string{comm::baseline_algorithm().name}, "Open MPI");
  const auto write = [&](const char* flag, const std::string& text) {
    records::OutputFile{arguments.text(flag), arguments.given("--force")}.write(text);
    return std::filesystem::absolute(arguments.text(flag)).string();
  };
  if (arguments.given("--table")) {
    std::vector<comm::SelectionRule> rules;
    rules.reserve(ours.size());
    for (const analyze::Choice& choice : ours) rules.push_back(choice.rule);
    output.text(fmt::format("export GRADEX_TUNING={}\n",
                            shell_quoted(write("--table", comm::SelectionTable::text_of(rules)))));
  }
  if (arguments.given("--rules")) {
    output.text(fmt::format(
        "export OMPI_MCA_coll_tuned_use_dynamic_rules=1 OMPI_MCA_coll_tuned_priority=100\n"
        "export OMPI_MCA_coll_tuned_dynamic_rules_filename={}\n",
        shell_quoted(
            write("--rules", analyze::open_mpi_rules(theirs, comm::forced_segment_bytes)))));
  }
  if (!arguments.given("--table") && !arguments.given("--rules"))
    output.text("Save these with --table FILE for auto, and --rules FILE for Open MPI.\n");
  output.end();
  return exit_success;
}

}  // namespace

Command tune_command() {
  return {.name = "tune",
          .summary = "Turn results into a selection table for auto and a rules file for Open MPI",
          .flags = with_output_flags(
              {results_flag(),
               Flag{"--table", "FILE", "Write the table for --tuning and $GRADEX_TUNING, as CSV"}
                   .writing({"CSV", ".csv"}),
               Flag{"--rules", "FILE", "Write Open MPI's rules, from a run with --algo mpi:all"}
                   .writing(plain_text_format)}),
          .examples =
              "  mpirun gradex run --algo all,mpi:all -e 256M --output sweep.jsonl\n"
              "  gradex tune sweep.jsonl --table tuning.csv --rules openmpi.rules\n",
          .run = tune_from_files};
}

}  // namespace gradex::cli
