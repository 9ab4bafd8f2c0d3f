#pragma once

#include <span>
#include <string>
#include <variant>
#include <vector>

#include "cli/command.hpp"

namespace gradex::cli {

struct Invocation {
  const Command* command;
  Arguments arguments;
  std::vector<std::string> warnings;
};

/// The command to run, or the help or version text to print. `words` excludes the program's name.
std::variant<Invocation, std::string> parse_command_line(std::span<const Command> commands,
                                                         std::span<const std::string> words);

}  // namespace gradex::cli
