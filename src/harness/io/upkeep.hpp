// What a training job asks of storage besides its samples.
#pragma once

#include "harness/io/input_data.hpp"

namespace gradex {

/// Collective. Two `listing` records that start from `common`: by one worker, and by
/// --list-workers.
std::vector<Record> measure_listing(StorageContext& context, const InputData& data,
                                    const StorageRow& common);

/// Collective. Checks the checkpoint that is there, saves the next and loads it. Returns two
/// `checkpoint` records that start from `common`.
std::vector<Record> measure_checkpoint(StorageContext& context, std::optional<double> bandwidth,
                                       const StorageRow& common);

}  // namespace gradex
