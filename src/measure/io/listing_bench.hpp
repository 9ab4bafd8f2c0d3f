#pragma once

#include "measure/io/input_data.hpp"

namespace gradex::measure {

/// Collective. Two `listing` records that start from `common`: by one worker, and by
/// --list-workers.
std::vector<records::Record> measure_listing(StorageContext& context, const InputData& data,
                                             const records::StorageRow& common);

}  // namespace gradex::measure
