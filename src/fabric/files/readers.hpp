#pragma once

#include "core/text_file.hpp"
#include "fabric/wiring.hpp"

namespace gradex {

/// A topology.conf of the tree or the block plugin, or what `scontrol show topology` prints.
/// `uplinks` cables join a switch to each of its parents.
Wiring read_slurm_topology(const TextFile& file, int uplinks);

bool is_ibnetdiscover_dump(const TextFile& file);

/// The default format or that of `--ports`. Each host adapter is an endpoint.
Wiring read_ibnetdiscover(const TextFile& file);

}  // namespace gradex
