#include "model/execution.hpp"

#include <algorithm>
#include <utility>

namespace gradex {

double Situation::delay(int id) const {
  const int route = message(id).route;
  if (routes.uses(route).empty()) return costs.local_message;
  return routes.latency(route) + costs.message +
         (bytes(id) > costs.eager_bytes ? costs.handshake : 0);
}

Execution::Execution(const Situation& situation)
    : situation_{situation},
      nodes_{static_cast<int>(situation.graph.nodes.size())},
      messages_{static_cast<int>(situation.graph.messages.size())},
      awaited_nodes_(nodes_ * situation.segments),
      awaited_messages_(awaited_nodes_.size()),
      half_posted_(messages_ * situation.segments) {
  for (int id = 0; id < std::ssize(awaited_nodes_); ++id) {
    const int segment = id / nodes_;
    const bool follows =
        situation.node(id).lane_start != id % nodes_ || segment >= situation.in_flight;
    awaited_nodes_[id] = static_cast<std::uint8_t>(1 + (follows ? 1 : 0) + (segment > 0 ? 1 : 0));
    awaited_messages_[id] = static_cast<int>(situation.graph.messages_of(id % nodes_).size());
  }
  for (int id = 0; id < std::ssize(awaited_nodes_); ++id) release(id);
}

void Execution::release(int node) {
  if (node >= std::ssize(awaited_nodes_) || --awaited_nodes_[node] > 0) return;
  if (awaited_messages_[node] == 0) fed.push_back(node);
  for (const int message : situation_.graph.messages_of(node % nodes_)) {
    const int id = node / nodes_ * messages_ + message;
    if (half_posted_[id]) movable.push_back(id);
    half_posted_[id] = true;
  }
}

void Execution::deliver(int message) {
  const StepGraph::Message& sent = situation_.message(message);
  for (const int end : {sent.sender, sent.receiver}) {
    const int node = message / messages_ * nodes_ + end;
    if (--awaited_messages_[node] == 0) fed.push_back(node);
  }
}

void Execution::complete(int node) {
  const StepGraph::Node& done = situation_.node(node);
  release(done.ends_lane ? (node / nodes_ + situation_.in_flight) * nodes_ + done.lane_start
                         : node + 1);
  release(node + nodes_);
}

double lockstep_time(const Situation& situation) {
  Execution execution{situation};
  std::vector<double> busy(situation.resources());
  std::vector<double> summing(situation.ranks);
  double time = 0;
  while (!execution.movable.empty() || !execution.fed.empty()) {
    std::vector<int> wave = std::exchange(execution.movable, {});
    std::sort(wave.begin(), wave.end());  // This improves memory locality.
    double delay = 0;
    double transfer = 0;
    std::vector<int> used;
    for (const int message : wave) {
      delay = std::max(delay, situation.delay(message));
      situation.for_each_use(message,
                             [&, bytes = situation.bytes(message)](int resource, double per_byte) {
                               if (busy[resource] == 0) used.push_back(resource);
                               transfer = std::max(transfer, busy[resource] += bytes * per_byte);
                             });
      execution.deliver(message);
    }
    for (const int resource : used) busy[resource] = 0;
    const std::vector<int> fed = std::exchange(execution.fed, {});
    double sums = 0;
    for (const int node : fed) {
      sums = std::max(sums, summing[situation.node(node).rank] += situation.sum_time(node));
      execution.complete(node);
    }
    for (const int node : fed) summing[situation.node(node).rank] = 0;
    time += delay + transfer + sums;
  }
  return time;
}

}  // namespace gradex
