#pragma once

#include <map>
#include <optional>
#include <string>

namespace gradex::topology {

std::string host_name();

/// Returns an ID that all processes on one running kernel share, even across containers.
std::string kernel_identity();

std::optional<std::string> environment(const char* name);

std::map<std::string, std::string> environment_with(std::string_view prefix);

/// Returns "" if the file cannot be read.
std::string first_line_of(const std::string& path);

}  // namespace gradex::topology
