#pragma once

#include <span>

#include "cli/command.hpp"

namespace gradex::cli {

/// gradex(1), as roff.
std::string man_page(std::span<const Command> commands);

}  // namespace gradex::cli
