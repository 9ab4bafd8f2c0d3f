#include "model/step_graph.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "core/errors.hpp"

namespace gradex {
namespace {

/// One end of a message. The k-th send in a channel meets its k-th receive.
struct MessageEnd {
  std::uint64_t channel;
  int node;
  float share;

  bool operator<(const MessageEnd& other) const {
    return channel != other.channel ? channel < other.channel : node < other.node;
  }
};

/// Samples one repetition from each equal interval. Golden-ratio offsets avoid aliasing with a
/// grid.
int sampled_turn(const Step& step, int index, int turns) {
  if (!changes_peers(step) || turns == step.repeat) return index;
  const double offset = std::fmod(0.5 + index * std::numbers::phi, 1.0);
  return static_cast<int>((index + offset) * step.repeat / turns);
}

struct Unroller {
  void add_lane(const Party& party, int place, std::size_t lane,
                const std::function<int(const Step&)>& turns_of) {
    const auto start = static_cast<int>(nodes.size());
    for (const Step& step : party.schedules[place].lanes[lane].steps) {
      const int turns = turns_of(step);
      for (int i = 0; i < turns; ++i) {
        nodes.push_back({party.ranks[place], start, false, 0,
                         static_cast<float>(step.repeat) / static_cast<float>(turns)});
        add_transfers(party, place, lane, step, sampled_turn(step, i, turns));
      }
    }
    if (std::ssize(nodes) > start) nodes.back().ends_lane = true;
  }

  void add_transfers(const Party& party, int place, std::size_t lane, const Step& step, int turn) {
    const std::uint64_t me = party.ranks[place];
    const auto node = static_cast<int>(nodes.size()) - 1;
    for (const Transfer& stored : step.transfers) {
      if (!stored.is_message()) continue;
      const std::uint64_t peer =
          party.ranks[step.on_turn(stored, turn, static_cast<int>(party.ranks.size())).peer];
      const float share = static_cast<float>(stored.blocks.count) /
                          static_cast<float>(party.schedules[place].blocks);
      if (stored.action == Action::send) {
        sends.push_back({peer << 36 | me << 8 | lane, node, share});
      } else {
        receives.push_back({me << 36 | peer << 8 | lane, node, share});
      }
      if (stored.action == Action::reduce) nodes.back().summed += share;
    }
  }

  std::vector<StepGraph::Node>& nodes;
  std::vector<MessageEnd> sends;
  std::vector<MessageEnd> receives;
};

}  // namespace

StepGraph::StepGraph(std::span<const Party> parties, const std::function<int(const Step&)>& turns) {
  Unroller unroller{nodes};
  for (const Party& party : parties) {
    for (int place = 0; place < std::ssize(party.ranks); ++place) {
      for (std::size_t lane = 0; lane < party.schedules[place].lanes.size(); ++lane)
        unroller.add_lane(party, place, lane, turns);
    }
  }
  std::sort(unroller.sends.begin(), unroller.sends.end());
  std::sort(unroller.receives.begin(), unroller.receives.end());
  const auto same_channel = [](const MessageEnd& a, const MessageEnd& b) {
    return a.channel == b.channel;
  };
  if (!std::equal(unroller.sends.begin(), unroller.sends.end(), unroller.receives.begin(),
                  unroller.receives.end(), same_channel))
    fail<Error>("the schedules' sends and receives do not match");

  first_end_.resize(nodes.size() + 1);
  messages.reserve(unroller.sends.size());
  for (const MessageEnd& send : unroller.sends) {
    const Message& message = messages.emplace_back(
        Message{send.node, unroller.receives[messages.size()].node, -1, send.share});
    ++first_end_[message.sender];
    ++first_end_[message.receiver];
  }
  std::partial_sum(first_end_.begin(), first_end_.end(), first_end_.begin());
  ends_.resize(2 * messages.size());
  for (int i = 0; i < std::ssize(messages); ++i) {
    for (const int node : {messages[i].sender, messages[i].receiver}) ends_[--first_end_[node]] = i;
  }
}

}  // namespace gradex
