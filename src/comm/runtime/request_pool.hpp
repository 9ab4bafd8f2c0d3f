#pragma once

#include <functional>
#include <memory>
#include <span>

#include "comm/runtime/world.hpp"

namespace gradex::comm {

/// Any number of nonblocking sends and receives, each with a completion callback. A message longer
/// than `send_bytes` is posted as several MPI calls.
class RequestPool {
 public:
  using Callback = std::function<void()>;
  static constexpr int any_source = -1;

  RequestPool(Channel channel, std::size_t send_bytes);
  RequestPool(const RequestPool&) = delete;
  RequestPool& operator=(const RequestPool&) = delete;
  ~RequestPool();

  void send(int peer, int tag, std::span<const std::byte> bytes, Callback on_done = {});
  void receive(int peer, int tag, std::span<std::byte> buffer, Callback on_done);

  /// Control messages are never split. They may be shorter than the buffer, and from any source.
  void send_control(int peer, int tag, std::vector<int> values);
  void receive_control(int peer, int tag, std::span<int> buffer, Callback on_done);

  /// Tests all requests with one MPI_Testsome. Returns done once none is left.
  Poll poll();
  /// The peer of the oldest message, or -1.
  int awaited_rank() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace gradex::comm
