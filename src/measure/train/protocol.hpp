#pragma once

#include "comm/runtime/point_to_point.hpp"
#include "measure/train/gradient_audit.hpp"
#include "measure/train/training_config.hpp"

namespace gradex::measure {

/// Announces a worker's gradient, or that the worker is leaving.
struct PushHeader {
  std::uint64_t step;
  std::uint64_t version_pulled;
  std::uint64_t leaving;
};

/// Accompanies the parameters that a server sends in reply to a push.
struct ReplyHeader {
  std::uint64_t version;       ///< The number of updates applied to the shard.
  std::uint64_t slowest_step;  ///< The fewest updates that any worker has applied.
  std::uint64_t missed;        ///< The updates between this worker's pull and its push.
  std::uint64_t stop;
};

enum ServerTag { push_header_tag, push_tag, reply_header_tag, reply_tag, server_tags };

/// The settings and roles that workers and servers share.
struct ServerSetup {
  const TrainingConfig& config;
  comm::Channel channel;
  std::vector<int> workers;
  std::vector<int> servers;

  ElementRange shard(std::size_t server) const {
    return ElementRange{0, config.learner.parameters()}.part(server, servers.size());
  }
  float factor() const {
    return static_cast<float>(-config.rate / static_cast<double>(workers.size()));
  }
  comm::PointToPoint p2p(ServerTag tag) const {
    const bool whole = tag == push_header_tag || tag == reply_header_tag;
    return {channel, tag, whole ? GiB : config.send_bytes};
  }
};

}  // namespace gradex::measure
