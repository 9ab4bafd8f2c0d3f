#pragma once

#include <memory>
#include <vector>

#include "core/ranges.hpp"
#include "gradex/element.hpp"
#include "runtime/exchange.hpp"
#include "runtime/world.hpp"

namespace gradex {

/// The two direct phases, or one of them, among ranks that share memory. Sums run in rank order.
struct NodeTask {
  Groups groups;
  int rank;
  DataType type;
  std::size_t count;
  std::vector<ElementRange> shares;  ///< By position in the group.
  std::size_t longest_share = 0;     ///< In any group, so that all groups size things alike.
  bool sums = false;                 ///< Each member sums its share of everyone's buffer.
  bool gathers = false;              ///< Each member collects everyone's share.

  int size() const { return static_cast<int>(shares.size()); }
  int me() const { return groups.position_of(rank); }
  int rank_at(int position) const { return groups.fellows(rank)[position]; }

  /// Makes it an allreduce of another vector, cut so that no cache line has two writers.
  void cut_for_allreduce(DataType new_type, std::size_t new_count);
  /// The bytes of this rank that each other member needs.
  void count_traffic(std::span<double> bytes_to_rank) const;
};

/// An exchange that passes the caller's buffers through a staging area of its own.
class NodeExchange : public Exchange {
 public:
  /// Between runs of an allreduce, and alike on all ranks: the next are of another vector, of no
  /// more bytes than it was planned for.
  virtual void refit(DataType type, std::size_t count) = 0;
};

/// Vectors of up to so many bytes travel in their flag's cache line.
inline constexpr std::size_t bytes_beside_flag = 56;
/// The most bytes for which plan_small is the fastest.
std::size_t small_limit_bytes(const World& world, const Groups& groups);

/// Whether plan_relay serves such an allreduce, and faster than plan_staged.
bool relay_pays(const World& world, const Groups& groups, DataType type, std::size_t count);

/// Collective. Throws Unsupported on every rank where shared memory is short.
std::unique_ptr<Exchange> plan_node(const World& world, const NodeTask& task);

// The ways to carry a task out, from which plan_node picks.
std::unique_ptr<NodeExchange> plan_small(const World& world, const NodeTask& task);
std::unique_ptr<NodeExchange> plan_staged(const World& world, const NodeTask& task);
std::unique_ptr<NodeExchange> plan_relay(const World& world, const NodeTask& task);
std::unique_ptr<Exchange> plan_direct(const World& world, const NodeTask& task,
                                      std::unique_ptr<Exchange> for_private_buffers);

}  // namespace gradex
