#pragma once

#include "cli/command.hpp"

namespace gradex {}  // namespace gradex
