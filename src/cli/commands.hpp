#pragma once

#include "cli/command.hpp"

namespace gradex {

Command run_command();
Command algorithms_command();
Command fabric_command();

}  // namespace gradex
