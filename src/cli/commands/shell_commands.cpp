// The commands that print gradex's own definitions for a shell.
#include "cli/commands/commands.hpp"
#include "cli/completion.hpp"
#include "cli/flags/output_flags.hpp"
#include "cli/man_page.hpp"
#include "records/catalogue_records.hpp"

namespace gradex::cli {
namespace {

int print_document(const Arguments& arguments, const std::string& text) {
  records::OutputOptions options = output_options(arguments);
  const auto path = std::exchange(options.path, std::nullopt);
  if (path) records::OutputFile{*path, options.overwrite}.write(text);
  records::Output output{options, records::csv_layout<records::DocumentRecord>()};
  output.begin(records::RunRecord::starting(arguments.command_line()));
  output.record(records::DocumentRecord{text});
  if (!path) output.text(text);
  output.end();
  return exit_success;
}

}  // namespace

Command completion_command() {
  return {.name = "completion",
          .summary = "Print a shell completion script",
          .flags = with_output_as(
              {"a shell script", ".sh"}, "Write the script to this file instead of standard output",
              {Flag{"shell", "SHELL", "bash, zsh or fish", "bash"}.among(shell_names.list())}),
          .examples = "  source <(gradex completion bash)\n",
          .run = [](const Arguments& arguments) {
            return print_document(
                arguments,
                completion_script(all_commands(), arguments.value("shell", shell_names)));
          }};
}

Command man_command() {
  return {.name = "man",
          .summary = "Print the man page",
          .flags = with_output_as({"a man page", ".1"},
                                  "Write the page to this file instead of standard output", {}),
          .examples = "  gradex man | man -l -\n",
          .run = [](const Arguments& arguments) {
            return print_document(arguments, man_page(all_commands()));
          }};
}

}  // namespace gradex::cli
