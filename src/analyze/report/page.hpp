#pragma once

#include <span>
#include <string>

#include "records/result_file.hpp"

namespace gradex::analyze {

/// Returns a self-contained HTML page without scripts.
std::string report_page(std::span<const records::ResultFile> files, std::string_view title);

}  // namespace gradex::analyze
