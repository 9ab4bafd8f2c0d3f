#pragma once

#include <map>
#include <optional>
#include <string>

namespace gradex {

std::string host_name();

/// The same for all processes under one running kernel, whatever their containers or host names.
std::string kernel_identity();

std::optional<std::string> environment(const char* name);

/// The environment's variables whose names start with `prefix`.
std::map<std::string, std::string> environment_with(std::string_view prefix);

/// Empty where the file cannot be read.
std::string first_line_of(const std::string& path);

}  // namespace gradex
