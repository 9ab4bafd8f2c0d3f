#pragma once

#include "cli/command.hpp"
#include "harness/placing.hpp"

namespace gradex {

Flag fabric_flag(std::string purpose);
Flag mapping_flag();

/// `flags`, followed by --fabric, --mapping and --routing.
std::vector<Flag> with_fabric_flags(std::vector<Flag> flags);

/// From --mapping and --seed.
MappingChoice mapping_choice(const Arguments& arguments);

/// Nothing without --fabric, unless the ranks run under `emulate`.
std::optional<FabricOptions> fabric_options(const Arguments& arguments);

Extents parse_grid(std::string_view text);

}  // namespace gradex
