#include "cli/commands/commands.hpp"
#include "cli/log.hpp"
#include "cli/parallel.hpp"
#include "cli/parser.hpp"
#include "records/output_file.hpp"

namespace gradex::cli {
namespace {

int dispatch(std::span<const std::string> words) {
  const auto parsed = parse_command_line(all_commands(), words);
  if (const auto* invocation = std::get_if<Invocation>(&parsed)) {
    if (is_first_task()) {
      for (const std::string& warning : invocation->warnings) log_warning(warning);
    }
    return invocation->command->run(invocation->arguments);
  }
  if (is_first_task()) records::write_standard_output(std::get<std::string>(parsed));
  return exit_success;
}

}  // namespace
}  // namespace gradex::cli

int main(int argc, char** argv) {
  using namespace gradex;
  using namespace gradex::cli;
  records::protect_output_files();
  try {
    return dispatch(std::vector<std::string>(argv + 1, argv + argc));
  } catch (const InputError& error) {
    log_error_once(error.what());
    return exit_bad_input;
  } catch (const std::exception& error) {
    log_error(error.what());
    return exit_failure;
  }
}
