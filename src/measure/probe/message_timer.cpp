#include "measure/probe/message_timer.hpp"

#include <algorithm>
#include <cstring>

#include "comm/runtime/capacity.hpp"
#include "core/errors.hpp"
#include "core/random.hpp"
#include "measure/harness/exchange_choice.hpp"

namespace gradex::measure {
namespace {

enum ProbeTag { request_tag, payload_tag, probe_tags };

}  // namespace

MessageTimer::MessageTimer(comm::World& world, std::size_t bytes, std::size_t send_bytes)
    : world_{world}, channel_{world.open_channel(probe_tags)}, send_bytes_{send_bytes} {
  // Half of this is for the background traffic of the interference test.
  with_remedy("lower -e", [&] { comm::require_memory(world, 4 * bytes, "the probe's buffers"); });
  out_ = allocate_buffer(world, BufferKind::private_memory, bytes);
  in_ = allocate_buffer(world, BufferKind::private_memory, bytes);
  for (std::size_t i = 0; i < bytes; ++i) out_.get()[i] = static_cast<std::byte>(mix64(i) | 1);
}

Seconds MessageTimer::stream(int to, int from, std::size_t bytes, std::size_t message_bytes) {
  const std::size_t piece = std::clamp<std::size_t>(message_bytes, 1, send_bytes_);
  comm::PointToPoint request_out{channel_, request_tag, 1};
  comm::PointToPoint request_in{channel_, request_tag, 1};
  comm::PointToPoint incoming{channel_, payload_tag, piece};
  comm::PointToPoint outgoing{channel_, payload_tag, piece};
  if (to >= 0) request_in.receive(to, {});
  const auto start = Clock::now();
  if (from >= 0) {
    incoming.receive(from, {in_.get(), bytes});
    request_out.send(from, {});
    arrived_bytes_ = bytes;
    sender_ = from;
  }
  request_in.finish(world_.waiter());
  if (to >= 0) outgoing.send(to, {out_.get(), bytes});
  incoming.finish(world_.waiter());
  const Seconds taken = Clock::now() - start;
  request_out.finish(world_.waiter());
  outgoing.finish(world_.waiter());
  return from >= 0 ? taken : Seconds{};
}

Seconds MessageTimer::ping_pong(int peer, bool leads, std::size_t bytes, int trips) {
  comm::PointToPoint incoming{channel_, payload_tag, send_bytes_};
  comm::PointToPoint outgoing{channel_, payload_tag, send_bytes_};
  // An untimed empty round trip synchronizes the two ranks.
  auto start = Clock::now();
  for (int trip = -1; trip < trips; ++trip) {
    if (trip == 0) start = Clock::now();
    const std::size_t length = trip < 0 ? 0 : bytes;
    if (leads) outgoing.send(peer, {out_.get(), length});
    incoming.receive(peer, {in_.get(), length});
    incoming.finish(world_.waiter());
    if (!leads) outgoing.send(peer, {out_.get(), length});
    outgoing.finish(world_.waiter());
  }
  const Seconds taken = Clock::now() - start;
  arrived_bytes_ = bytes;
  sender_ = peer;
  return leads ? taken / (2 * trips) : Seconds{};
}

void MessageTimer::clear_received() { std::memset(in_.get(), 0, std::exchange(arrived_bytes_, 0)); }

void MessageTimer::require_intact() const {
  std::string damage;
  if (std::memcmp(in_.get(), out_.get(), arrived_bytes_) != 0) {
    const auto offset =
        std::mismatch(in_.get(), in_.get() + arrived_bytes_, out_.get()).first - in_.get();
    damage = fmt::format("byte {} of a message from rank {} to rank {} arrived damaged", offset,
                         sender_, world_.rank());
  }
  if (const std::string first = world_.first_nonempty(damage); !first.empty())
    throw comm::AgreedError{first};
}

}  // namespace gradex::measure
