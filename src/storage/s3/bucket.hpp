#pragma once

#include "storage/s3/endpoint.hpp"
#include "storage/store.hpp"

namespace gradex {

std::unique_ptr<Store> open_bucket(const std::string& url, Throttle& throttle, Seconds stall);

}  // namespace gradex
