// What a training job asks of storage besides its samples.
#pragma once

#include "harness/io/input_data.hpp"

namespace gradex {

/// Collective. The figures of two `listing` records: by one worker, and by --list-workers.
std::vector<Record> measure_listing(StorageSite& site, const InputData& data);

/// Collective. Checks the checkpoint that is there, saves the next and loads it. Returns the
/// figures of two `checkpoint` records.
std::vector<Record> measure_checkpoint(StorageSite& site, std::optional<double> bandwidth);

}  // namespace gradex
