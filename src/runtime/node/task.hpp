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

  /// The bytes of this rank that each other member needs.
  void count_traffic(std::span<double> bytes_to_rank) const;
};

/// Collective. Throws Unsupported on every rank where shared memory is short.
std::unique_ptr<Exchange> plan_node(const World& world, const NodeTask& task);

// The three ways to carry a task out, from which plan_node picks.
std::unique_ptr<Exchange> plan_small(const World& world, const NodeTask& task);
std::unique_ptr<Exchange> plan_staged(const World& world, const NodeTask& task);
std::unique_ptr<Exchange> plan_direct(const World& world, const NodeTask& task,
                                      std::unique_ptr<Exchange> for_private_buffers);

}  // namespace gradex
