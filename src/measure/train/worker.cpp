#include "measure/train/worker.hpp"

namespace gradex::measure {

ParameterWorker::ParameterWorker(const ServerSetup& setup, int worker, Device& device,
                                 GradientAudit& audit)
    : setup_{setup},
      worker_{worker},
      device_{device},
      audit_{audit},
      pace_{setup.config.stragglers, worker, static_cast<int>(setup.workers.size())},
      parameters_(setup.config.learner.parameters()),
      gradient_(parameters_.size()),
      converted_(setup.config.wire == DataType::f32
                     ? 0
                     : parameters_.size() * comm::size_of(setup.config.wire)),
      links_(setup.servers.size()) {
  for (Link& link : links_) {
    for (int tag = 0; tag < server_tags; ++tag)
      link.p2p_by_tag.push_back(setup.p2p(static_cast<ServerTag>(tag)));
  }
}

void ParameterWorker::compute() {
  const TrainingConfig& config = setup_.config;
  stage_ = Stage::computing;
  device_.not_before(Clock::now());
  device_.begin(config.compute * pace_.in_step(step_));
  config.learner.differentiate(parameters_, worker_, step_, gradient_);
  if (!converted_.empty()) comm::store_floats(config.wire, gradient_, converted_.data());
}

void ParameterWorker::push() {
  stage_ = Stage::pushing;
  const DataType wire = setup_.config.wire;
  const auto gradient = converted_.empty() ? std::as_bytes(std::span{gradient_})
                                           : std::as_bytes(std::span{converted_});
  audit_.note_gradient(wire, gradient.data());
  std::uint64_t staleness = 0;
  for (std::size_t offset = 0; offset < links_.size(); ++offset) {
    const std::size_t index = (worker_ + offset) % links_.size();
    const int server = setup_.servers[index];
    const ElementRange shard = setup_.shard(index);
    Link& link = links_[index];
    staleness = std::max(staleness, step_ - link.reply.slowest_step);
    link.push = {step_, link.reply.version, 0};
    link.p2p_by_tag[reply_header_tag].receive(server, comm::bytes_of(link.reply));
    link.p2p_by_tag[reply_tag].receive(
        server, std::as_writable_bytes(std::span{parameters_}.subspan(shard.first, shard.count)));
    link.p2p_by_tag[push_header_tag].send(server, comm::bytes_of(link.push));
    link.p2p_by_tag[push_tag].send(server, gradient.subspan(shard.first * comm::size_of(wire),
                                                            shard.count * comm::size_of(wire)));
  }
  staleness_.add(staleness);
  ++step_;
}

void ParameterWorker::take_replies() {
  bool stop = Watchdog::signal_received() != 0;
  std::uint64_t missed = 0;
  for (const Link& link : links_) {
    stop = stop || link.reply.stop != 0;
    missed = std::max(missed, link.reply.missed);
  }
  // In sync mode, all updates of a step count as one, so none is missed.
  missed_.add(setup_.config.mode == records::TrainingMode::sync ? 0 : missed);
  if (!stop) return compute();
  stage_ = Stage::leaving;
  for (std::size_t index = 0; index < links_.size(); ++index) {
    Link& link = links_[index];
    link.push = {step_, link.reply.version, 1};
    link.p2p_by_tag[push_header_tag].send(setup_.servers[index], comm::bytes_of(link.push));
  }
}

comm::Poll ParameterWorker::poll() {
  if (stage_ == Stage::computing) {
    if (device_.busy()) return comm::Poll::idle;
    push();
    return comm::Poll::moved;
  }
  comm::Poll found = comm::Poll::idle;
  for (Link& link : links_) {
    for (comm::PointToPoint& p2p : link.p2p_by_tag) {
      if (p2p.busy()) found = comm::either(found, p2p.poll());
    }
  }
  if (found != comm::Poll::idle) return found;
  if (stage_ == Stage::leaving) return comm::Poll::done;
  take_replies();
  return comm::Poll::moved;
}

int ParameterWorker::awaited_rank() const {
  for (const Link& link : links_) {
    for (const comm::PointToPoint& p2p : link.p2p_by_tag) {
      if (p2p.busy()) return p2p.peer();
    }
  }
  return -1;
}

}  // namespace gradex::measure
