#include "predict/simulator/round_graph.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "core/errors.hpp"

namespace gradex::predict {
namespace {

/// One end of a message. The k-th send in a channel meets its k-th receive.
struct MessageEnd {
  std::uint64_t channel;
  int vertex;
  float share;

  bool operator<(const MessageEnd& other) const {
    return channel != other.channel ? channel < other.channel : vertex < other.vertex;
  }
};

/// Samples one repetition from each equal interval. Golden-ratio offsets avoid aliasing with a
/// grid.
int sampled_repetition(const comm::Round& round, int index, int repetitions) {
  if (!changes_peers(round) || repetitions == round.repeat) return index;
  const double offset = std::fmod(0.5 + index * std::numbers::phi, 1.0);
  return static_cast<int>((index + offset) * round.repeat / repetitions);
}

struct Unroller {
  void add_lane(const CollectiveInstance& instance, int position, std::size_t lane,
                const std::function<int(const comm::Round&)>& repetitions_of) {
    const auto start = static_cast<int>(vertices.size());
    for (const comm::Round& round : instance.schedules[position].lanes[lane].rounds) {
      const int repetitions = repetitions_of(round);
      for (int i = 0; i < repetitions; ++i) {
        vertices.push_back({instance.ranks[position], start, false, 0,
                            static_cast<float>(round.repeat) / static_cast<float>(repetitions)});
        add_transfers(instance, position, lane, round, sampled_repetition(round, i, repetitions));
      }
    }
    if (std::ssize(vertices) > start) vertices.back().ends_lane = true;
  }

  void add_transfers(const CollectiveInstance& instance, int position, std::size_t lane,
                     const comm::Round& round, int repetition) {
    const std::uint64_t me = instance.ranks[position];
    const auto ranks = static_cast<int>(instance.ranks.size());
    const auto vertex = static_cast<int>(vertices.size()) - 1;
    for (const comm::Transfer& stored : round.transfers) {
      if (!stored.is_message()) continue;
      const std::uint64_t peer =
          instance.ranks[round.at_repetition(stored, repetition, ranks).peer];
      const float share = static_cast<float>(stored.blocks.count) /
                          static_cast<float>(instance.schedules[position].blocks);
      if (stored.action == comm::Action::send) {
        sends.push_back({peer << 36 | me << 8 | lane, vertex, share});
      } else {
        receives.push_back({me << 36 | peer << 8 | lane, vertex, share});
      }
      if (stored.action == comm::Action::reduce) vertices.back().summed += share;
    }
  }

  std::vector<RoundGraph::Vertex>& vertices;
  std::vector<MessageEnd> sends;
  std::vector<MessageEnd> receives;
};

}  // namespace

RoundGraph::RoundGraph(std::span<const CollectiveInstance> instances,
                       const std::function<int(const comm::Round&)>& repetitions) {
  Unroller unroller{vertices};
  for (const CollectiveInstance& instance : instances) {
    for (int position = 0; position < std::ssize(instance.ranks); ++position) {
      for (std::size_t lane = 0; lane < instance.schedules[position].lanes.size(); ++lane)
        unroller.add_lane(instance, position, lane, repetitions);
    }
  }
  std::sort(unroller.sends.begin(), unroller.sends.end());
  std::sort(unroller.receives.begin(), unroller.receives.end());
  if (!std::ranges::equal(unroller.sends, unroller.receives, {}, &MessageEnd::channel,
                          &MessageEnd::channel))
    fail<Error>("the schedules' sends and receives do not match");

  first_end_.resize(vertices.size() + 1);
  messages.reserve(unroller.sends.size());
  for (const MessageEnd& send : unroller.sends) {
    const Message& message = messages.emplace_back(
        Message{send.vertex, unroller.receives[messages.size()].vertex, -1, send.share});
    ++first_end_[message.sender];
    ++first_end_[message.receiver];
  }
  std::partial_sum(first_end_.begin(), first_end_.end(), first_end_.begin());
  ends_.resize(2 * messages.size());
  for (int i = 0; i < std::ssize(messages); ++i) {
    for (const int vertex : {messages[i].sender, messages[i].receiver})
      ends_[--first_end_[vertex]] = i;
  }
}

}  // namespace gradex::predict
