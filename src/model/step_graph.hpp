#pragma once

#include <functional>
#include <span>
#include <vector>

#include "schedule/schedule.hpp"

namespace gradex {

/// Ranks that run one collective. Several parties run theirs at the same time.
struct Party {
  std::vector<int> ranks;
  std::vector<Schedule> schedules;  ///< Whose peers are places in `ranks`.
};

/// One segment of some schedules, with repeats written out and each send joined to its receive.
/// Sizes are shares of the buffer.
struct StepGraph {
  struct Node {
    int rank;
    int lane_start;  ///< The first node of its lane. The others follow it.
    bool ends_lane;
    float summed;
    float stands_for;  ///< Turns, where a repeat was cut short.
  };
  struct Message {
    int sender;  ///< A node.
    int receiver;
    int route;
    float share;
  };

  /// `turns` says how many of a step's repeats to write out. Those that change their peers are
  /// sampled evenly.
  StepGraph(std::span<const Party> parties, const std::function<int(const Step&)>& turns);

  std::span<const int> messages_of(int node) const {
    return {ends_.data() + first_end_[node], ends_.data() + first_end_[node + 1]};
  }

  std::vector<Node> nodes;
  std::vector<Message> messages;

 private:
  std::vector<int> first_end_;
  std::vector<int> ends_;
};

inline bool changes_peers(const Step& step) { return step.transfers.front().peer_stride != 0; }

}  // namespace gradex
