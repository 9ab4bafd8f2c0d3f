#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/text_file.hpp"

namespace gradex::topology {

/// A switch or a block of a Slurm topology, with its host lists expanded.
struct SlurmEntry {
  std::string place;  ///< The file and line, for messages.
  std::string name;
  std::vector<std::string> nodes;
  std::vector<std::string> switches;
};

struct SlurmEntries {
  std::vector<SlurmEntry> entries;
  bool are_blocks = false;
  std::vector<int> block_sizes;  ///< Each a power-of-two multiple of the one before.
  std::vector<std::string> warnings;
  std::size_t listed_names = 0;

  /// Refuses a bad name, and a topology past the limits of size.
  void add(SlurmEntry entry);
};

/// A topology.conf of the tree or the block plugin with the files that it includes, or what
/// `scontrol show topology` prints. The result has at least one entry.
SlurmEntries parse_topology_conf(const TextFile& file);

bool is_topology_yaml(const TextFile& file);

/// The topology called `name` in a topology.yaml, or else the one that Slurm takes as the cluster's
/// default. The result has at least one entry.
SlurmEntries parse_topology_yaml(const TextFile& file, const std::optional<std::string>& name);

std::vector<int> parse_block_sizes(std::string_view list);

/// The blanks that `TextFile::lines` has trimmed from the start of `line`.
std::string_view indentation_of(const TextFile& file, const TextLine& line);

}  // namespace gradex::topology
