#pragma once

#include <string>
#include <vector>

#include "core/text_file.hpp"

namespace gradex {

/// A switch or a block of a topology.conf, with its host lists expanded.
struct SlurmEntry {
  int line = 0;
  std::string name;
  std::vector<std::string> nodes;
  std::vector<std::string> switches;
};

struct SlurmEntries {
  std::vector<SlurmEntry> entries;  ///< At least one.
  bool are_blocks = false;
  std::vector<int> block_sizes;  ///< Each a power-of-two multiple of the one before.
};

SlurmEntries parse_slurm_entries(const TextFile& file);

}  // namespace gradex
