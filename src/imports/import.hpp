#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/text_file.hpp"
#include "results/result_file.hpp"

namespace gradex {

/// What a log may lack.
struct ImportOptions {
  std::optional<int> ranks;
  std::optional<int> nodes;
  std::optional<std::string> collective;
};

struct Imported {
  std::vector<Record> results;
  std::vector<std::string> warnings;
};

/// A log of OSU's, Intel's or NCCL's benchmarks, or a table with the records' column names.
Imported import_results(const TextFile& file, const ImportOptions& options);
TextFile read_log(const std::string& path);

/// Whether gradex wrote it, as JSON Lines.
bool is_result_file(const TextFile& file);

}  // namespace gradex
