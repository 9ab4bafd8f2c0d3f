#pragma once

#include "storage/store.hpp"

namespace gradex {

/// Its regular files, through links too, are the objects. It is made by the first write.
std::unique_ptr<Store> open_folder(const std::string& path, Throttle& throttle);

}  // namespace gradex
