// The built-in rule for `auto`. On one node, shared memory is fastest at every size. Across nodes,
// short vectors get the algorithm with the fewest rounds, and long ones that with the fewest bytes.
#include <bit>

#include "collectives/catalogue.hpp"
#include "core/units.hpp"

namespace gradex::comm {
namespace {

/// Up to this size, a message costs little more than an empty one.
constexpr std::size_t latency_bound_bytes = 8 * KiB;

/// From this block size, the latency of a ring's many messages is small beside their transfer time.
constexpr std::size_t ring_block_bytes = 32 * KiB;

std::string_view best_name(const Request& request, std::size_t bytes, bool shared_memory) {
  const Groups& groups = request.groups;
  const bool is_short = bytes <= latency_bound_bytes;
  if (request.collective == Collective::broadcast) return is_short ? "butterfly" : "tree";

  // Halving-doubling sends as few bytes as a ring in fewer rounds, but only at a power of two.
  const bool suits_ring = bytes / groups.ranks() >= ring_block_bytes;
  const auto halves = [](int count) { return std::has_single_bit(static_cast<unsigned>(count)); };
  if (request.collective == Collective::allreduce) {
    if (is_short) return "butterfly";
    const bool two_levels = groups.count() > 1 && groups.largest() > 1;
    if (two_levels && (halves(groups.count()) ? shared_memory || suits_ring : suits_ring)) {
      return "hierarchical";
    }
  }
  return suits_ring && !halves(groups.ranks()) ? "ring" : "halving-doubling";
}

/// All three grid algorithms use every port. They trade rounds against bytes on the busiest link.
std::string_view best_on_grid(const Grid& grid, std::size_t bytes) {
  const std::size_t block_bytes = bytes / (2 * grid.dimensions() * grid.ranks());
  if (block_bytes >= ring_block_bytes && grid.dimensions() <= 2) return "hamiltonian";
  const bool is_short = block_bytes < latency_bound_bytes;
  return is_short && std::has_single_bit(static_cast<unsigned>(grid.ranks())) ? "swing" : "torus";
}

}  // namespace

const Algorithm& best_algorithm(const Request& request, std::size_t bytes, bool one_node,
                                bool shared_memory) {
  if (request.collective == Collective::alltoall) return find_algorithm("shift");
  if (one_node && shared_memory) return find_algorithm("shared");
  if (request.grid && !one_node && request.collective == Collective::allreduce &&
      bytes > latency_bound_bytes) {
    return find_algorithm(best_on_grid(*request.grid, bytes));
  }
  return find_algorithm(best_name(request, bytes, shared_memory));
}

}  // namespace gradex::comm
