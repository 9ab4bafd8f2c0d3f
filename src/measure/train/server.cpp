#include "measure/train/server.hpp"

#include <fmt/format.h>

namespace gradex::measure {

ParameterServer::ParameterServer(const ServerSetup& setup, std::size_t shard)
    : setup_{setup}, shard_{setup.shard(shard)}, parameters_(shard_.count) {
  for (std::size_t i = 0; i < setup.workers.size(); ++i)
    clients_.push_back({setup.p2p(push_header_tag)});
  // One transfer in flight per server is enough to saturate the links on both sides.
  const std::size_t lanes =
      std::min(std::max<std::size_t>(setup.servers.size(), 2), setup.workers.size());
  for (std::size_t i = 0; i < lanes; ++i) {
    receive_slots_.push_back(
        {setup.p2p(push_tag),
         std::vector<std::byte>(shard_.count * comm::size_of(setup.config.wire))});
    reply_slots_.push_back({setup.p2p(reply_header_tag), setup.p2p(reply_tag), parameters_});
  }
}

void ParameterServer::start() {
  began_ = Clock::now();
  for (int worker = 0; worker < std::ssize(clients_); ++worker) listen(worker);
}

void ParameterServer::listen(int worker) {
  clients_[worker].p2p.receive(setup_.workers[worker], comm::bytes_of(clients_[worker].header));
}

comm::Poll ParameterServer::poll() {
  comm::Poll found = comm::Poll::idle;
  for (int worker = 0; worker < std::ssize(clients_); ++worker)
    found = comm::either(found, poll_header(worker));
  for (ReceiveSlot& slot : receive_slots_) found = comm::either(found, poll_push(slot));
  bool answering = false;
  for (ReplySlot& reply_slot : reply_slots_) {
    found = comm::either(found, poll_reply(reply_slot));
    answering = answering || reply_slot.p2p.busy() || reply_slot.header_p2p.busy();
  }
  return departures_ == clients_.size() && !answering ? comm::Poll::done : found;
}

comm::Poll ParameterServer::poll_header(int worker) {
  Client& client = clients_[worker];
  if (!client.p2p.busy()) return comm::Poll::idle;
  if (const comm::Poll found = client.p2p.poll(); found != comm::Poll::done) return found;
  if (client.header.step != client.step && wrong_.empty()) {
    wrong_ = fmt::format("worker {} has made {} pushes, and a server has applied {}", worker,
                         client.header.step, client.step);
  }
  if (client.header.leaving == 0) {
    announced_.push_back(worker);
    return comm::Poll::moved;
  }
  client.left = stop_ = true;
  ++departures_;
  release();
  return comm::Poll::moved;
}

comm::Poll ParameterServer::poll_push(ReceiveSlot& slot) {
  if (slot.worker >= 0) {
    if (const comm::Poll found = slot.p2p.poll(); found != comm::Poll::done) return found;
    apply(std::exchange(slot.worker, -1), slot.gradient.data());
    return comm::Poll::moved;
  }
  // In sync mode, all workers must get the same parameters before the next push changes them.
  const bool must_answer_first =
      setup_.config.mode == records::TrainingMode::sync && !released_.empty();
  if (announced_.empty() || must_answer_first) return comm::Poll::idle;
  slot.worker = announced_.front();
  announced_.pop_front();
  slot.p2p.receive(setup_.workers[slot.worker], slot.gradient);
  return comm::Poll::moved;
}

void ParameterServer::apply(int worker, const std::byte* gradient) {
  const TrainingConfig& config = setup_.config;
  Client& client = clients_[worker];
  comm::apply_update(parameters_, config.wire, gradient, setup_.factor());
  client.missed = version_++ - client.header.version_pulled;
  ++client.step;
  listen(worker);
  held_.push_back(worker);
  release();

  const auto step = static_cast<long long>(version_ / clients_.size());
  if (version_ % clients_.size() != 0 || step > config.steps) return;
  time_ = Clock::now() - began_;
  stop_ = stop_ || step == config.steps;
  if (!config.snapshot_after(step)) return;
  Snapshot& snapshot =
      snapshots_.emplace_back(Snapshot{static_cast<long long>(version_), time_.count(),
                                       std::vector<double>(config.learner.parameters())});
  std::copy(parameters_.begin(), parameters_.end(), snapshot.parameters.begin() + shard_.first);
}

void ParameterServer::release() {
  slowest_step_ = UINT64_MAX;
  for (const Client& client : clients_) {
    if (!client.left) slowest_step_ = std::min(slowest_step_, client.step);
  }
  const TrainingConfig& config = setup_.config;
  const std::uint64_t bound =
      config.mode == records::TrainingMode::sync ? 0 : config.staleness_bound;
  std::erase_if(held_, [&](int worker) {
    const bool may_go = config.mode == records::TrainingMode::async ||
                        clients_[worker].step - slowest_step_ <= bound;
    if (may_go) released_.push_back(worker);
    return may_go;
  });
}

comm::Poll ParameterServer::poll_reply(ReplySlot& reply_slot) {
  comm::Poll found = comm::Poll::idle;
  for (comm::PointToPoint* p2p : {&reply_slot.header_p2p, &reply_slot.p2p}) {
    if (p2p->busy()) found = comm::either(found, p2p->poll());
  }
  if (found != comm::Poll::idle || released_.empty()) return found;
  const int worker = released_.front();
  released_.pop_front();
  reply_slot.copy = parameters_;
  reply_slot.header = {version_, slowest_step_, clients_[worker].missed, stop_ ? 1U : 0U};
  reply_slot.header_p2p.send(setup_.workers[worker], comm::bytes_of(reply_slot.header));
  reply_slot.p2p.send(setup_.workers[worker], std::as_bytes(std::span{reply_slot.copy}));
  return comm::Poll::moved;
}

int ParameterServer::awaited_rank() const {
  const auto slowest =
      std::min_element(clients_.begin(), clients_.end(), [](const Client& a, const Client& b) {
        return std::pair{a.left, a.step} < std::pair{b.left, b.step};
      });
  return setup_.workers[slowest - clients_.begin()];
}

}  // namespace gradex::measure
