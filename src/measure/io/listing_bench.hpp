#pragma once

#include "measure/io/input_data.hpp"

namespace gradex {

/// Collective. Two `listing` records that start from `common`: by one worker, and by
/// --list-workers.
std::vector<Record> measure_listing(StorageContext& context, const InputData& data,
                                    const StorageRow& common);

}  // namespace gradex
