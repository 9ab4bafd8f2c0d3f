#include "topology/fabric/distances.hpp"

#include <algorithm>
#include <limits>
#include <unordered_map>

namespace gradex::topology {
namespace {

class SwitchedDistances final : public Distances {
 public:
  explicit SwitchedDistances(const Fabric& fabric) : fabric_{fabric} {}

  void set_destination(int destination) override {
    destination_ = destination;
    const int anchor = attachment_of(fabric_, destination);
    if (!rows_.contains(anchor)) {
      if (rows_.size() * fabric_.wiring().switches() > max_cached_entries) rows_.clear();
      rows_[anchor] = search(destination);
    }
    row_ = &rows_[anchor];
  }

  int from(int vertex) const override {
    if (vertex == destination_) return 0;
    if (!fabric_.is_endpoint(vertex)) return from_switch(vertex);
    int least = unreachable;
    for (const auto& port : fabric_.ports(vertex))
      least = std::min(least, from_switch(port.peer) + 1);
    return least;
  }

 private:
  using Row = std::vector<std::uint16_t>;  ///< By switch; 0 where there is no route.
  static_assert(max_switches < std::numeric_limits<Row::value_type>::max());
  static constexpr std::size_t max_cached_entries = 32 * MiB;

  int from_switch(int vertex) const {
    const int distance = (*row_)[vertex - fabric_.endpoints()];
    return distance == 0 ? unreachable : distance;
  }

  Row search(int destination) const {
    const int first = fabric_.endpoints();
    Row row(fabric_.wiring().switches());
    std::vector<int> queue{destination};
    for (std::size_t next = 0; next < queue.size() && queue.size() <= row.size(); ++next) {
      const int distance = next == 0 ? 1 : row[queue[next] - first] + 1;
      for (const auto& port : fabric_.ports(queue[next])) {
        if (port.peer < first || row[port.peer - first] != 0) continue;
        row[port.peer - first] = static_cast<std::uint16_t>(distance);
        queue.push_back(port.peer);
      }
    }
    return row;
  }

  const Fabric& fabric_;
  std::unordered_map<int, Row> rows_;
  const Row* row_ = nullptr;
  int destination_ = -1;
};

}  // namespace

std::unique_ptr<Distances> switched_distances(const Fabric& fabric) {
  return std::make_unique<SwitchedDistances>(fabric);
}

std::vector<int> distances_from(const Fabric& fabric, int source) {
  std::vector<int> distances(fabric.vertices(), Distances::unreachable);
  distances[source] = 0;
  std::vector<int> queue{source};
  for (std::size_t next = 0; next < queue.size(); ++next) {
    const int vertex = queue[next];
    for (const auto& port : fabric.ports(vertex)) {
      if (distances[port.peer] != Distances::unreachable) continue;
      distances[port.peer] = distances[vertex] + 1;
      if (fabric.forwards(port.peer)) queue.push_back(port.peer);
    }
  }
  return distances;
}

int attachment_of(const Fabric& fabric, int endpoint) {
  const auto ports = fabric.ports(endpoint);
  if (ports.empty() || fabric.forwards(endpoint)) return endpoint;
  const auto same = [&](const FabricPort& port) { return port.peer == ports.front().peer; };
  return std::all_of(ports.begin(), ports.end(), same) ? ports.front().peer : endpoint;
}

}  // namespace gradex::topology
