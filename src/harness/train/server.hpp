#pragma once

#include <deque>

#include "harness/train/protocol.hpp"

namespace gradex {

/// Holds one shard. It applies each push as it comes, and answers once the worker is no further
/// ahead of the slowest than the mode allows. Only a few pushes and replies are in flight at a
/// time, so its memory does not grow with the workers.
class ParameterServer {
 public:
  ParameterServer(const Roster& roster, std::size_t shard);

  void start();
  /// Done once every worker has left.
  Poll poll();
  int awaited_rank() const;

  std::span<const float> parameters() const { return parameters_; }
  /// Of this shard alone; the rest is zero.
  const std::vector<Snapshot>& snapshots() const { return snapshots_; }
  /// Until the run's last update.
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
  // Workers by where their push has got to.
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
