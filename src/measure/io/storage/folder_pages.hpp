#pragma once

#include "measure/io/storage/store.hpp"

namespace gradex::measure {

/// Lists a folder in sorted pages, like a bucket. `root` must end in a slash.
Pager folder_pages(const std::string& root, const std::string& prefix);

}  // namespace gradex::measure
