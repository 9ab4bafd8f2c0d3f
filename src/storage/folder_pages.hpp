#pragma once

#include "storage/store.hpp"

namespace gradex {

/// Lists a folder as a bucket is listed. `root` ends in a slash.
Pager folder_pages(const std::string& root, const std::string& prefix);

}  // namespace gradex
