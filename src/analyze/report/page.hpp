#pragma once

#include <span>
#include <string>

#include "records/result_file.hpp"

namespace gradex {

/// Returns a self-contained HTML page without scripts.
std::string report_page(std::span<const ResultFile> files, std::string_view title);

}  // namespace gradex
