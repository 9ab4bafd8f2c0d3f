#pragma once

#include <span>

#include "cli/command.hpp"

namespace gradex::cli {

enum class Shell { bash, zsh, fish };
inline constexpr EnumNames<Shell, 3> shell_names{"shell", {"bash", "zsh", "fish"}};

/// A script that completes the commands, their flags and the flags' values.
std::string completion_script(std::span<const Command> commands, Shell shell);

}  // namespace gradex::cli
