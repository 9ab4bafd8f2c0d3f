#pragma once

#include <span>

#include "collectives/algorithm.hpp"

namespace gradex {

inline constexpr std::string_view auto_name = "auto";
inline constexpr std::string_view library_name = "mpi";

std::span<const Algorithm> catalogue();
/// "mpi:ring" and the like, which `all` leaves out.
std::span<const Algorithm> library_algorithms();

/// Refuses an unknown name with the nearest one.
const Algorithm& find_algorithm(std::string_view name);

/// What a caller asks of an algorithm.
struct Request {
  Collective collective;
  Groups groups;
  int root = 0;
  std::optional<int> servers;
  std::optional<Grid> grid;  ///< Given where the network has one; else the squarest is made up.
};

/// The problem that `algorithm` would solve for `request`. Throws Unsupported with the reason.
Problem make_problem(const Algorithm& algorithm, const Request& request);

/// What `auto` runs. `shared_memory` says whether ranks of a group can use it.
const Algorithm& best_algorithm(const Request& request, std::size_t bytes, bool one_node,
                                bool shared_memory);

}  // namespace gradex
