#pragma once

#include <deque>

#include "measure/train/protocol.hpp"

namespace gradex::measure {

/// Holds one shard of the parameters. It applies each push on arrival, and replies once the worker
/// is within the mode's staleness bound. The number of pushes and replies in flight is limited, so
/// the buffers do not grow with the number of workers.
class ParameterServer {
 public:
  ParameterServer(const ServerSetup& setup, std::size_t shard);

  void start();
  /// Returns done once every worker has left.
  comm::Poll poll();
  int awaited_rank() const;

  std::span<const float> parameters() const { return parameters_; }
  /// Only this server's shard is filled in, and the rest is zero.
  const std::vector<Snapshot>& snapshots() const { return snapshots_; }
  /// The time from start() to the last update.
  Seconds time() const { return time_; }
  const std::string& wrong() const { return wrong_; }

 private:
  struct Client {
    comm::PointToPoint p2p;
    PushHeader header{};
    std::uint64_t step = 0;
    std::uint64_t missed = 0;
    bool left = false;
  };
  struct ReceiveSlot {
    comm::PointToPoint p2p;
    std::vector<std::byte> gradient;
    int worker = -1;
  };
  struct ReplySlot {
    comm::PointToPoint header_p2p;
    comm::PointToPoint p2p;
    std::vector<float> copy;
    ReplyHeader header{};
  };

  void listen(int worker);
  comm::Poll poll_header(int worker);
  comm::Poll poll_push(ReceiveSlot& slot);
  comm::Poll poll_reply(ReplySlot& reply_slot);
  void apply(int worker, const std::byte* gradient);
  void release();

  const ServerSetup& setup_;
  ElementRange shard_;
  std::vector<float> parameters_;
  std::vector<Client> clients_;
  std::vector<ReceiveSlot> receive_slots_;
  std::vector<ReplySlot> reply_slots_;
  // A worker moves through these as its push is announced, applied, and cleared for a reply.
  std::deque<int> announced_;
  std::vector<int> held_;
  std::deque<int> released_;
  std::uint64_t version_ = 0;
  std::uint64_t slowest_step_ = 0;
  std::size_t departures_ = 0;
  bool stop_ = false;
  Clock::time_point began_;
  Seconds time_{};
  std::vector<Snapshot> snapshots_;
  std::string wrong_;
};

}  // namespace gradex::measure
