#pragma once

#include <functional>
#include <memory>
#include <span>

#include "runtime/world.hpp"

namespace gradex {

/// Any number of nonblocking messages at once, each with something to do when it is through. As
/// with a Courier, a message past `send_bytes` goes as several.
class Switchboard {
 public:
  using Then = std::function<void()>;
  static constexpr int anyone = -1;

  Switchboard(Channel channel, std::size_t send_bytes);
  Switchboard(const Switchboard&) = delete;
  Switchboard& operator=(const Switchboard&) = delete;
  ~Switchboard();

  void send(int peer, int tag, std::span<const std::byte> bytes, Then then = {});
  void receive(int peer, int tag, std::span<std::byte> room, Then then);

  /// For short messages, which go whole: one of any length up to the room, perhaps from `anyone`.
  void send_note(int peer, int tag, std::vector<int> note);
  void receive_note(int peer, int tag, std::span<int> room, Then then);

  /// One call of the library for all of them. Done once none is left.
  Poll poll();
  /// The peer of the oldest message, or -1.
  int awaited_rank() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace gradex
