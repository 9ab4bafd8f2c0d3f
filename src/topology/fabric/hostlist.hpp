#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace gradex::topology {

inline constexpr std::size_t max_hostlist_names = 1 << 18;
inline constexpr std::size_t max_host_name_length = 255;

/// The names in a Slurm host list such as "nodeA,rack[1-2]n[001,003-005]", in order and with their
/// padding. A list past either limit is refused.
std::vector<std::string> expand_hostlist(std::string_view list);

}  // namespace gradex::topology
