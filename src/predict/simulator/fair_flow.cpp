// The flow engine. It treats each message as a continuous flow of bytes, with no packets or queues.
//
// A message starts when both of its ranks have reached its round and its route's latency has
// passed. It then uses resources: the links on its route or, within a node, the receiver's copy
// bandwidth. Flows share resources max-min fairly, which means that no flow can go faster without
// slowing one that is no faster. The rates are found by progressive filling (Bertsekas and
// Gallager, "Data Networks", section 6.5): the resource that allows the lowest equal rate fixes the
// rate of all its flows, their use is subtracted from the other resources, and this repeats.
//
// Rates change only when a flow starts or ends, so the simulation jumps from one such event to the
// next. Two things keep it fast. Only the flows that are connected to a changed resource through
// shared resources get new rates. And in a large simulation, events that are close in time share
// one computation of the rates. A rank does its sums one at a time, after their operands arrive.
#include <algorithm>
#include <cmath>
#include <queue>
#include <utility>

#include "predict/simulator/execution.hpp"

namespace gradex::predict {
namespace {

/// Events within this fraction of a message's time share one rate update, but keep their own times.
constexpr double coalescing = 0.005;
/// Up to this many flows, the rates are updated at every event.
constexpr std::size_t max_exact_flows = 5000;

template <class T>
using MinHeap = std::priority_queue<T, std::vector<T>, std::greater<>>;

class FairFlow {
 public:
  FairFlow(const SimulationInput& input, long long& budget)
      : input_{input},
        budget_{budget},
        execution_{input},
        flows_(input.graph.messages.size() * input.segments),
        resources_(input.resources()),
        sums_until_(input.ranks) {}

  std::optional<double> run() {
    schedule_ready();
    while (!events_.empty()) {
      const double horizon = events_.top().time * (1 + 1e-12) + window_;
      while (!events_.empty() && events_.top().time <= horizon) {
        const Event event = events_.top();
        events_.pop();
        handle(event);
      }
      update_rates();
      if (budget_ < 0) return std::nullopt;
    }
    return end_;
  }

 private:
  enum class Kind : std::uint8_t { starts, arrives, summed };

  struct Event {
    double time;
    int id;
    Kind kind;

    bool operator>(const Event& other) const { return time > other.time; }
  };

  struct Flow {
    double rate = 0;
    double since = 0;  ///< The start time until the flow has a rate, and then the end time.
    int seen = 0;      ///< The last rate update that reached it, negated once its rate is fixed.
    bool moving = false;
  };

  struct Resource {
    std::vector<std::pair<int, float>> users;  ///< These flows may include finished ones.
    double left = 0;
    double demand = 0;
    int seen = 0;
  };

  void handle(const Event& event) {
    budget_ -= 8;
    if (event.kind == Kind::arrives &&
        (!flows_[event.id].moving || flows_[event.id].since != event.time))
      return;
    now_ = event.time;
    end_ = std::max(end_, now_);
    if (event.kind == Kind::summed) {
      execution_.complete(event.id);
    } else {
      start_or_end(event.id, event.kind == Kind::starts);
    }
    schedule_ready();
  }

  void start_or_end(int id, bool starts) {
    bool takes_time = false;
    if (input_.bytes(id) > 0) {
      input_.for_each_use(id, [&](int resource, double per_byte) {
        if (starts) resources_[resource].users.emplace_back(id, static_cast<float>(per_byte));
        reach(resource);
        takes_time = true;
      });
    }
    flows_[id] = {.since = now_, .moving = starts && takes_time};
    if (!flows_[id].moving) execution_.deliver(id);
  }

  void schedule_ready() {
    while (!execution_.ready_vertices.empty()) {
      const int vertex = execution_.ready_vertices.back();
      execution_.ready_vertices.pop_back();
      if (const double time = input_.sum_time(vertex); time > 0) {
        double& until = sums_until_[input_.vertex(vertex).rank];
        until = std::max(until, now_) + time;
        events_.push({until, vertex, Kind::summed});
      } else {
        execution_.complete(vertex);
      }
    }
    for (const int message : execution_.ready_messages)
      events_.push({now_ + input_.delay(message), message, Kind::starts});
    execution_.ready_messages.clear();
  }

  void reach(int resource) {
    if (std::exchange(resources_[resource].seen, update_) != update_) reached_.push_back(resource);
  }

  /// Extends the set of changed resources to all that are connected to them through flows.
  void reach_all() {
    std::size_t next = 0;
    while (next < reached_.size()) {
      Resource& resource = resources_[reached_[next++]];
      std::erase_if(resource.users, [&](const auto& user) { return !flows_[user.first].moving; });
      resource.left = 1;
      resource.demand = 0;
      budget_ -= 4 + 2 * std::ssize(resource.users);
      for (const auto& [id, per_byte] : resource.users) {
        resource.demand += per_byte;
        if (std::exchange(flows_[id].seen, update_) != update_)
          input_.for_each_use(id, [&](int other, double) { reach(other); });
      }
    }
  }

  /// Progressive filling: the resource that allows the lowest rate fixes that of its flows.
  void update_rates() {
    reach_all();
    MinHeap<std::pair<double, int>> tightest;
    for (const int index : reached_) {
      if (resources_[index].demand > 0) tightest.emplace(1 / resources_[index].demand, index);
    }
    double shortest = HUGE_VAL;
    while (!tightest.empty()) {
      const auto [stale, index] = tightest.top();
      tightest.pop();
      const Resource& resource = resources_[index];
      if (resource.demand * stale < 1e-9) continue;
      const double rate = std::max(resource.left / resource.demand, stale);
      if (rate > stale * (1 + 1e-6)) {
        tightest.emplace(rate, index);
        continue;
      }
      for (const auto& user : resource.users) {
        if (flows_[user.first].seen != update_) continue;
        set_rate(user.first, rate);
        shortest = std::min(shortest, input_.bytes(user.first) / rate);
      }
    }
    if (shortest < HUGE_VAL && flows_.size() > max_exact_flows) window_ = coalescing * shortest;
    reached_.clear();
    ++update_;
  }

  void set_rate(int id, double rate) {
    input_.for_each_use(id, [&](int index, double per_byte) {
      resources_[index].left -= rate * static_cast<float>(per_byte);
      resources_[index].demand -= static_cast<float>(per_byte);
    });
    Flow& flow = flows_[id];
    flow.seen = -update_;
    if (std::abs(rate - flow.rate) <= 1e-6 * rate) return;
    if (flow.rate > 0) budget_ -= 32;  // The outdated event stays in the heap.
    flow.since = flow.rate == 0 ? flow.since + input_.bytes(id) / rate
                                : now_ + (flow.since - now_) * flow.rate / rate;
    flow.rate = rate;
    events_.push({flow.since, id, Kind::arrives});
  }

  const SimulationInput& input_;
  long long& budget_;
  Execution execution_;
  std::vector<Flow> flows_;
  std::vector<Resource> resources_;
  std::vector<double> sums_until_;
  MinHeap<Event> events_;
  std::vector<int> reached_;
  int update_ = 1;
  double now_ = 0;
  double end_ = 0;
  double window_ = 0;
};

}  // namespace

std::optional<double> fair_flow_time(const SimulationInput& input, long long& budget) {
  return FairFlow{input, budget}.run();
}

}  // namespace gradex::predict
