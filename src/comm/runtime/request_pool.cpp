#include "comm/runtime/request_pool.hpp"

#include <algorithm>

#include "comm/runtime/mpi_handle.hpp"

namespace gradex::comm {

struct RequestPool::State {
  struct Message {
    int peer;
    Callback on_done;
  };

  template <class Post, class Byte>
  void post(Post call, int peer, int tag, std::span<Byte> bytes, std::size_t longest,
            Callback on_done) {
    const auto message = std::make_shared<Message>(Message{peer, std::move(on_done)});
    do {
      const std::size_t length = std::min(longest, bytes.size());
      messages.push_back(message);
      check_mpi(call(bytes.data(), static_cast<int>(length), MPI_BYTE,
                     peer == any_source ? MPI_ANY_SOURCE : peer, channel.first_tag + tag,
                     channel.handle->get(), &requests.emplace_back()));
      bytes = bytes.subspan(length);
    } while (!bytes.empty());
  }

  Channel channel;
  std::size_t send_bytes;
  std::vector<MPI_Request> requests;
  std::vector<std::shared_ptr<Message>> messages;  ///< One entry per request.
  std::vector<int> finished;
};

RequestPool::RequestPool(Channel channel, std::size_t send_bytes)
    : state_{std::make_unique<State>(State{std::move(channel), send_bytes})} {}
RequestPool::~RequestPool() = default;

void RequestPool::send(int peer, int tag, std::span<const std::byte> bytes, Callback on_done) {
  state_->post(MPI_Isend, peer, tag, bytes, state_->send_bytes, std::move(on_done));
}

void RequestPool::receive(int peer, int tag, std::span<std::byte> buffer, Callback on_done) {
  state_->post(MPI_Irecv, peer, tag, buffer, state_->send_bytes, std::move(on_done));
}

void RequestPool::send_control(int peer, int tag, std::vector<int> values) {
  const auto kept = std::make_shared<std::vector<int>>(std::move(values));
  state_->post(MPI_Isend, peer, tag, std::as_bytes(std::span{*kept}), SIZE_MAX, [kept] {});
}

void RequestPool::receive_control(int peer, int tag, std::span<int> buffer, Callback on_done) {
  state_->post(MPI_Irecv, peer, tag, std::as_writable_bytes(buffer), SIZE_MAX, std::move(on_done));
}

Poll RequestPool::poll() {
  auto& [channel, send_bytes, requests, messages, finished] = *state_;
  if (requests.empty()) return Poll::done;
  finished.resize(requests.size());
  int count = 0;
  check_mpi(MPI_Testsome(narrow<int>(requests.size()), requests.data(), &count, finished.data(),
                         MPI_STATUSES_IGNORE));
  if (count == 0) return Poll::idle_in_library;
  std::vector<Callback> due;
  for (const int index : std::span{finished}.first(count)) {
    const auto message = std::move(messages[index]);
    if (message.use_count() == 1 && message->on_done) due.push_back(std::move(message->on_done));
  }
  std::erase(requests, MPI_REQUEST_NULL);
  std::erase(messages, nullptr);
  for (const Callback& on_done : due) on_done();
  return Poll::moved;
}

int RequestPool::awaited_rank() const {
  return state_->messages.empty() ? -1 : state_->messages.front()->peer;
}

}  // namespace gradex::comm
