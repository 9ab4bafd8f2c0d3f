#pragma once

#include "measure/io/input_data.hpp"

namespace gradex::measure {

/// Collective. Checks the checkpoint that is there, saves the next and loads it. Returns two
/// `checkpoint` records that start from `common`.
std::vector<records::Record> measure_checkpoint(StorageContext& context,
                                                std::optional<double> bandwidth,
                                                const records::StorageRow& common);

}  // namespace gradex::measure
