#pragma once

#include "predict/compare/assessment.hpp"
#include "records/result_file.hpp"

namespace gradex::predict {

/// The maximum rate at which storage delivers samples to a whole job.
struct StorageLimit {
  std::string source;  ///< "500 MB/s", or a file and its row.
  double samples_per_s;
  double stored_bytes_per_sample;  ///< The bytes that miss the cache.
  int ranks = 0;                   ///< The ranks that measured it, or 0.
};

/// Whether the file has `io` rows, and no steps or collectives to compare.
bool has_only_storage_rows(const records::ResultFile& file);

/// Returns the best strategy's limit for each cache setting and bandwidth cap in a file from `io`.
std::vector<StorageLimit> storage_limits_in(const records::ResultFile& file);

/// Adds to the verdict whether storage keeps up, and a caution where it would hide how the
/// candidates differ.
void add_storage_verdict(const std::vector<Assessment>& candidates,
                         std::vector<StorageLimit> limits, records::VerdictRecord& verdict);

}  // namespace gradex::predict
