#pragma once

#include "cli/command.hpp"

namespace gradex {

Command fabric_command();

}  // namespace gradex
