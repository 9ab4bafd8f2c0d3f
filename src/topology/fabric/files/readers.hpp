#pragma once

#include "core/text_file.hpp"
#include "topology/fabric/files/slurm_entries.hpp"
#include "topology/fabric/wiring.hpp"

namespace gradex::topology {

/// `uplinks` cables join a switch to each of its parents.
Wiring wire_slurm_topology(const TextFile& file, SlurmEntries parsed, int uplinks);

bool is_ibnetdiscover_dump(const TextFile& file);

/// Reads the default format or that of `--ports`.
Wiring read_ibnetdiscover(const TextFile& file);

bool is_iblinkinfo_dump(const TextFile& file);

/// Reads the default format or that of `--line`.
Wiring read_iblinkinfo(const TextFile& file);

}  // namespace gradex::topology
