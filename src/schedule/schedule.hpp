#pragma once

#include <span>
#include <vector>

#include "core/ranges.hpp"

namespace gradex {

using BlockRange = Range<int>;

enum class Action {
  send,     ///< The value held when the step began; in an all-to-all, the input buffer's.
  receive,  ///< Replaces the blocks, before any sum of the same step.
  reduce,   ///< Receives an operand of a sum.
  add_own,  ///< Where this rank's own value stands in a sum. Without it, it stands first.
  copy,     ///< From the input buffer to the output buffer of an all-to-all.
};

struct Transfer {
  Action action;
  int peer;
  BlockRange blocks;
  int block_stride = 0;  ///< Added to `blocks` on each repeat, wrapping in the step's window.
  int peer_stride = 0;   ///< Added to `peer` on each repeat, wrapping at the rank count.

  bool is_message() const { return action != Action::add_own && action != Action::copy; }
  bool is_operand() const { return action == Action::reduce || action == Action::add_own; }
};

inline Transfer send(int peer, BlockRange blocks) { return {Action::send, peer, blocks}; }
inline Transfer receive(int peer, BlockRange blocks) { return {Action::receive, peer, blocks}; }
inline Transfer reduce(int peer, BlockRange blocks) { return {Action::reduce, peer, blocks}; }
inline Transfer add_own(BlockRange blocks) { return {Action::add_own, -1, blocks}; }
inline Transfer copy(BlockRange blocks) { return {Action::copy, -1, blocks}; }

/// Transfers that run together, `repeat` times over.
struct Step {
  std::vector<Transfer> transfers;
  int repeat = 1;
  BlockRange window;

  /// `transfer` as it is on repeat `turn`.
  Transfer on_turn(Transfer transfer, int turn, int ranks) const {
    if (turn == 0) return transfer;
    const long long turns = turn;
    if (transfer.block_stride != 0) {
      const auto offset = transfer.blocks.first - window.first + turns * transfer.block_stride;
      transfer.blocks.first = window.first + wrap(offset, window.count);
    }
    if (transfer.peer_stride != 0) {
      transfer.peer = wrap(transfer.peer + turns * transfer.peer_stride, ranks);
    }
    return transfer;
  }
};

/// Neighbouring operands on the same blocks form one sum, added left to right and rounded once.
/// Returns how many of `transfers` the sum at its front takes, 0 if it starts with no operand.
std::size_t sum_length(std::span<const Transfer> transfers);

/// Steps in order, on blocks that no other lane of the rank touches.
struct Lane {
  std::vector<Step> steps;

  /// Transfers without blocks, and steps left with nothing to do, are dropped.
  void step(std::vector<Transfer> transfers) { repeat(1, {}, std::move(transfers)); }
  void repeat(int times, BlockRange window, std::vector<Transfer> transfers);
};

/// A place in a lane.
struct Cursor {
  int step = 0;
  int turn = 0;

  bool at_end(const Lane& lane) const { return step == static_cast<int>(lane.steps.size()); }
  void advance(const Lane& lane) {
    if (++turn == lane.steps[step].repeat) *this = {step + 1, 0};
  }
  friend bool operator==(Cursor, Cursor) = default;
};

/// One rank's part in a collective. All ranks agree on `blocks` and on the number of lanes.
struct Schedule {
  int blocks = 1;
  std::vector<Lane> lanes{1};
  /// Segments in flight that keep every link busy. Two overlap one's sum with the other's transfer.
  /// More says that the algorithm is a pipeline, whose links would idle without segments.
  int pipeline_depth = 2;

  bool is_pipeline() const { return pipeline_depth > 2; }
  BlockRange all() const { return {0, blocks}; }
  Lane& lane() { return lanes.front(); }

  /// The most blocks in one transfer.
  int widest_transfer() const;
};

}  // namespace gradex
