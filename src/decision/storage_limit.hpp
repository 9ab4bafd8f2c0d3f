#pragma once

#include "decision/candidate.hpp"
#include "results/result_file.hpp"

namespace gradex {

/// The most samples a second that storage delivers to a whole job.
struct StorageLimit {
  std::string source;  ///< "500 MB/s", or a file and its row.
  double samples_per_s;
  double stored_bytes_per_sample;  ///< What a cache leaves to storage.
  int ranks = 0;                   ///< That measured it, if any did.
};

/// Whether it has `io` rows, and nothing to compare.
bool is_of_storage_alone(const ResultFile& file);

/// One for each cache and cap in a result file of `io`, by its best strategy.
std::vector<StorageLimit> storage_limits_in(const ResultFile& file);

/// Adds to the verdict whether storage keeps up, and a caution where it would hide how the
/// candidates differ.
void weigh_storage(const std::vector<Assessment>& candidates, std::vector<StorageLimit> limits,
                   VerdictRecord& verdict);

}  // namespace gradex
