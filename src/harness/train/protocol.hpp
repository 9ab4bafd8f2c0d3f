#pragma once

#include "harness/train/ledger.hpp"
#include "harness/train/regime.hpp"
#include "runtime/courier.hpp"

namespace gradex {

/// Announces a worker's gradient, or that it has left.
struct PushHeader {
  std::uint64_t step;
  std::uint64_t version_pulled;
  std::uint64_t leaving;
};

/// Comes with the shard that answers a push.
struct ReplyHeader {
  std::uint64_t version;       ///< Updates in the shard.
  std::uint64_t slowest_step;  ///< Every worker has at least this many in it.
  std::uint64_t missed;        ///< By the push.
  std::uint64_t stop;
};

enum ServerTag { push_header_tag, push_tag, reply_header_tag, reply_tag, server_tags };

/// What both sides agree on.
struct Roster {
  const Regime& regime;
  Channel channel;
  std::vector<int> workers;
  std::vector<int> servers;

  ElementRange shard(std::size_t server) const {
    return ElementRange{0, regime.learner.parameters()}.part(server, servers.size());
  }
  float factor() const {
    return static_cast<float>(-regime.rate / static_cast<double>(workers.size()));
  }
  Courier courier(ServerTag tag) const {
    const bool whole = tag == push_header_tag || tag == reply_header_tag;
    return {channel, tag, whole ? GiB : regime.send_bytes};
  }
};

}  // namespace gradex
