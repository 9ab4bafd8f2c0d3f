#pragma once

#include "measure/io/storage/s3/endpoint.hpp"
#include "measure/io/storage/store.hpp"

namespace gradex::measure {

std::unique_ptr<Store> open_bucket(const std::string& url, Throttle& throttle, Seconds stall);

}  // namespace gradex::measure
