#pragma once

#include <string_view>

namespace gradex {

/// Messages to standard error, as "gradex: error: ...".
void log_error(std::string_view message);
void log_warning(std::string_view message);

}  // namespace gradex
