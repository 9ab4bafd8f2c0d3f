#pragma once

#include "measure/io/storage/store.hpp"

namespace gradex::measure {

/// Opens a folder as a store of regular files. Links are followed, and the first write creates it.
std::unique_ptr<Store> open_folder(const std::string& path, Throttle& throttle);

}  // namespace gradex::measure
