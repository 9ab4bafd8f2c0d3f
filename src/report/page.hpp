#pragma once

#include <span>
#include <string>

#include "results/result_file.hpp"

namespace gradex {

/// One page that needs no other file and runs no script.
std::string report_page(std::span<const ResultFile> files, std::string_view title);

}  // namespace gradex
