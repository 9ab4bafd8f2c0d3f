#pragma once

#include <deque>

#include "harness/train/protocol.hpp"

namespace gradex {

/// Holds one shard of the parameters. It applies each push on arrival, and replies once the worker
/// is within the mode's staleness bound. The number of pushes and replies in flight is limited, so
/// the buffers do not grow with the number of workers.
class ParameterServer {
 public:
  ParameterServer(const Roster& roster, std::size_t shard);

  void start();
  /// Returns done once every worker has left.
  Poll poll();
  int awaited_rank() const;

  std::span<const float> parameters() const { return parameters_; }
  /// Only this server's shard is filled in, and the rest is zero.
  const std::vector<Snapshot>& snapshots() const { return snapshots_; }
  /// The time from start() to the last update.
  Seconds time() const { return time_; }
  const std::string& wrong() const { return wrong_; }

 private:
  struct Client {
    Courier courier;
    PushHeader header{};
    std::uint64_t step = 0;
    std::uint64_t missed = 0;
    bool left = false;
  };
  struct Intake {
    Courier courier;
    std::vector<std::byte> gradient;
    int worker = -1;
  };
  struct Outlet {
    Courier header_courier;
    Courier courier;
    std::vector<float> copy;
    ReplyHeader header{};
  };

  void listen(int worker);
  Poll hear(int worker);
  Poll take_in(Intake& intake);
  Poll answer(Outlet& outlet);
  void apply(int worker, const std::byte* gradient);
  void release();

  const Roster& roster_;
  ElementRange shard_;
  std::vector<float> parameters_;
  std::vector<Client> clients_;
  std::vector<Intake> intakes_;
  std::vector<Outlet> outlets_;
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

}  // namespace gradex
